"""What an older release stored, and cannot wait until it is next used. A new host runs this, and so does `install`."""

import logging
import os

from satori.core.faults import log_fault
from satori.index.outdated import strip_outdated_indexes
from satori.launcher.state import state_root

log = logging.getLogger(__name__)


def migrate() -> None:
    for step in (_tie_approvals_to_texts, strip_outdated_indexes):
        try:
            step()
        except Exception as error:
            log_fault(log, error)


def _tie_approvals_to_texts() -> None:
    """It has to come before a pull can change those."""
    if os.path.isdir(f"{state_root()}/memory"):
        from satori.notes.carry_over import carry_over_all

        carry_over_all()
