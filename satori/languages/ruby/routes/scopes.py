"""Works out the paths and the controller that Rails's `scope`, `namespace` and `resources` give to their blocks."""

from __future__ import annotations

import re
from typing import NamedTuple

from satori.extract.routes.facts import Router
from satori.extract.routes.nouns import plural, singular

Options = dict[str, list[str]]  # Each value is a list, since most options take one or many.


def option(options: Options, key: str, default: str = "") -> str:
    return next(iter(options.get(key, ())), default)


def joined(*pieces: str) -> str:
    """Join paths as Rails does, which moves a slash into the optional part that follows it."""
    path = re.sub(r"/+", "/", "/" + "/".join(pieces)).rstrip("/")
    return re.sub(r"/(\(+)/?", r"\1/", path)


class Resource(NamedTuple):
    path: str
    member_path: str
    nested_path: str
    is_single: bool


class Scope(NamedTuple):
    router: Router | None
    path: str = ""
    shallow_path: str = ""
    module: str = ""
    controller: str = ""
    is_shallow: bool = False
    resource: Resource | None = None
    level: str = ""  # Within a resource: `resource`, `nested`, `member`, `collection` or `new`.
    defaults: Options = {}  # noqa: RUF012
    values: dict[str, str] = {}  # noqa: RUF012

    def scoped(self, path: str, options: Options) -> Scope:
        shallow_path = option(options, "shallow_path", "" if self.level == "nested" else path)
        inherited = {key: options[key] for key in ("only", "except", "to", "action", "via") if key in options}
        return self._replace(
            path=joined(self.path, path),
            shallow_path=joined(self.shallow_path, shallow_path),
            module=f"{self.module}/{option(options, 'module')}".strip("/"),
            controller=option(options, "controller", self.controller),
            is_shallow=option(options, "shallow", "true" if self.is_shallow else "") == "true",
            defaults=self.defaults | inherited,
        )

    def outside_resource(self) -> Scope:
        """Return the scope for what is nested in a resource's block."""
        return self.on("nested") if self.level == "resource" else self

    def namespaced(self, name: str, options: Options) -> Scope:
        path = option(options, "path", name) if options.get("path", True) else ""
        return self.outside_resource().scoped(path, {"module": [name], "shallow_path": [path]} | options)

    def with_resource(self, name: str, options: Options, is_single: bool) -> Scope:
        path = option(options, "path", name)
        parameter = option(options, "param", "id")
        member = path if is_single else f"{path}/:{parameter}"
        nested = path if is_single else f"{path}/:{singular(option(options, 'as', name))}_{parameter}"
        controller = option(options, "controller", plural(name) if is_single else name)
        inner = self.outside_resource().scoped("", {key: options[key] for key in options.keys() - {"only", "except"}})
        return inner._replace(
            resource=Resource(path, member, nested, is_single), controller=controller, level="resource"
        )

    def on(self, level: str) -> Scope:
        """Return the scope of a resource's `member`, `collection`, `new` or `nested` routes."""
        resource = self.resource
        if resource is None or self.level != "resource":
            return self
        paths = {"member": resource.member_path, "nested": resource.nested_path, "new": f"{resource.path}/new"}
        is_shallow = self.is_shallow and not resource.is_single and level in ("member", "nested")
        start = self.shallow_path if is_shallow else self.path
        return self._replace(path=joined(start, paths.get(level, resource.path)), level=level)

    def controller_class(self, controller: str) -> str:
        """Spell `admin/user_keys` as `Admin.UserKeysController`."""
        whole = controller if controller.startswith("/") else f"{self.module}/{controller}"
        return f"{camelized(whole)}Controller"


def camelized(path: str) -> str:
    names = (name for name in path.split("/") if name)
    return ".".join("".join(word[:1].upper() + word[1:] for word in name.split("_")) for name in names)
