"""Writes the route table of a Django, Flask or FastAPI application. It runs in that application's environment."""

import inspect
import json
import os
import re
import sys
from collections.abc import Iterator
from importlib import import_module as load
from pathlib import Path
from typing import Any

Row = tuple[str, str, Any]  # A method, a path and a handler.

_DEFINITION = re.compile(r"\s*(?:async def|def|class) ")
# An application may leave these to whoever installs it.
_SITE_SETTINGS = {
    "SECRET_KEY": "unused",
    "SITE_URL": "http://example.invalid",
    "DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
}
_IMPLIED = {"HEAD", "OPTIONS"}  # Frameworks add these by themselves.


def _django(settings: str) -> Iterator[Row]:
    os.environ["DJANGO_SETTINGS_MODULE"] = settings
    vars(load("django.conf.global_settings")).update(_SITE_SETTINGS)
    load("django").setup()
    return _patterns(load("django.urls").get_resolver().url_patterns, "/")


def _patterns(patterns: list[Any], prefix: str) -> Iterator[Row]:
    for entry in patterns:
        is_language = hasattr(entry.pattern, "language_prefix")  # It prints as whichever language is active.
        path = prefix + ("<language>/" if is_language else str(entry.pattern)).removeprefix("^").removesuffix("$")
        if hasattr(entry, "url_patterns"):
            yield from _patterns(entry.url_patterns, path)
        elif "format" in entry.pattern.regex.groupindex and hasattr(entry.callback, "cls"):
            continue  # Django REST framework repeats each route with a suffix such as `.json`.
        elif actions := getattr(entry.callback, "actions", None):
            for method in actions.keys() - {"head"}:
                yield method.upper(), path, (getattr(entry.callback.cls, actions[method]), entry.callback.cls)
        else:
            yield "ANY", path, getattr(entry.callback, "view_class", entry.callback)


def _flask(start: str) -> Iterator[Row]:
    app = eval(start)
    for rule in app.url_map.iter_rules():
        view = app.view_functions[rule.endpoint]
        for method in rule.methods - _IMPLIED:
            own = getattr(view, "view_class", None)
            yield method, rule.rule, (getattr(own, method.lower(), own), own) if own else view


def _fastapi(start: str) -> Iterator[Row]:
    for route in load("fastapi.routing").iter_route_contexts(eval(start).routes):
        for method in (route.methods or {"WS"}) if route.endpoint else ():
            yield method, route.path, route.endpoint


def _place(handler: Any, package: Path) -> tuple[str, int]:
    """Return where a handler is defined, if that is in the package. A tuple is a method, and then its class."""
    for each in handler if isinstance(handler, tuple) else [handler]:
        own = inspect.unwrap(each)
        try:
            file, (lines, first) = Path(inspect.getfile(own)), inspect.getsourcelines(own)
        except (OSError, TypeError):
            continue
        if file.is_relative_to(package):
            decorators = next((at for at, line in enumerate(lines) if _DEFINITION.match(line)), 0)
            return str(file.relative_to(package)), first + decorators
    return "", 0


def main() -> None:
    framework, start, package, output = sys.argv[1:]
    rows = []
    for method, path, handler in {"django": _django, "flask": _flask, "fastapi": _fastapi}[framework](start):
        file, line = _place(handler, Path(package))
        rows.append({"method": method, "path": path, "file": file, "line": line})
    Path(output).write_text(json.dumps(rows))


if __name__ == "__main__":
    main()
