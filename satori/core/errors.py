"""The errors that a user can cause. Any other exception is a bug: it is logged and answered with `failed`."""


class SatoriError(Exception):
    """The message names the cause and the remedy; `fields` join the reply's JSON."""

    status = "failed"

    def __init__(self, message: str, **fields: object) -> None:
        super().__init__(message)
        self.fields = fields


class Invalid(SatoriError):
    status = "invalid"


class Denied(SatoriError):
    status = "denied"


class NotFound(SatoriError):
    status = "not_found"


class Ambiguous(SatoriError):
    status = "ambiguous"


class Expired(SatoriError):
    status = "expired"


class NotIndexed(SatoriError):
    status = "not_indexed"


class RequiresReindex(SatoriError):
    status = "requires_reindex"


class NotReady(SatoriError):
    status = "not_ready"
