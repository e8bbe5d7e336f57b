"""The coding agents, and what Satori puts into their files."""

from satori.install.clients.catalog import CLIENTS, Client, editions, is_detected
from satori.install.clients.inspection import Inspection, config_path, inspect

__all__ = ["CLIENTS", "Client", "Inspection", "config_path", "editions", "inspect", "is_detected"]
