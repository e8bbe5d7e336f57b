"""Tells which classes are Django's models, managers and querysets, and finds a model by its label."""

import re
from enum import Enum, auto

from satori.extract.uses import CLASS, TYPE
from satori.graph.files import Definition, ParsedFile, Vertex
from satori.graph.resolving import members
from satori.graph.resolving.engine import Engine
from satori.graph.resolving.project import join
from satori.graph.resolving.values import Foreign, Type


class Kind(Enum):
    MODEL = auto()
    MANAGER = auto()
    QUERYSET = auto()


# Django's own classes, by the end of their path and their name.
_ROOTS = {
    "Model": ("db/models/base.py", Kind.MODEL),
    "BaseManager": ("db/models/manager.py", Kind.MANAGER),
    "QuerySet": ("db/models/query.py", Kind.QUERYSET),
}
_MODULES = frozenset(("models", "base_user", "manager", "managers", "query", "queryset", "querysets"))
_NO_MODELS = ("Field", "Key", "Choices", "Func", "Lookup", "Transform", "Aggregate", "Expression", "Index", "Form")
_USER_MODEL = re.compile(rb"""^AUTH_USER_MODEL\b[^=\n]*=\s*["'](\w+\.\w+)["']""", re.MULTILINE)
_LABEL = re.compile(rb"""^\s+label\s*=\s*["'](\w+)["']""", re.MULTILINE)


def kind_of(engine: Engine, of: Definition) -> Kind | None:
    found = engine.once(_kinds, engine, of) if of.scope.bases or of.scope.name in _ROOTS else ()
    return found[0] if found else None


def _kinds(engine: Engine, of: Definition) -> tuple[Kind, ...]:
    for above in (Type(of), *members.ancestors(engine, of)):
        if isinstance(above, Type):
            path, kind = _ROOTS.get(above.of.scope.name, ("", None))
            if kind and above.of.source.path.endswith(path):
                return (kind,)
        elif isinstance(above, Foreign) and above.owner and above.owner.name in _MODULES:
            if kind := kind_of_name(above.name):
                return (kind,)
            if above.owner.name in ("models", "base_user") and not above.name.endswith(_NO_MODELS):
                return (Kind.MODEL,)
    return ()


def kind_of_name(name: str) -> Kind | None:
    """Tell a library's manager or queryset by its name."""
    return Kind.MANAGER if name.endswith("Manager") else Kind.QUERYSET if name.endswith("QuerySet") else None


def is_djangos(of: Definition) -> bool:
    """Tell whether a definition is in the part of Django whose results this package knows better than its source."""
    return of.source.path.endswith(("db/models/query.py", "db/models/manager.py", "django/shortcuts.py"))


def djangos_class(engine: Engine, name: str) -> Definition | None:
    """Return `Manager` or `QuerySet`, if Django is in the repository."""
    return next(filter(is_djangos, engine.files.definitions_named(name, "python")), None)


def labelled(engine: Engine, label: str, near: ParsedFile) -> tuple[Definition, ...]:
    """Find the model that `"app.Name"` means, or `"Name"` in the application of a file."""
    app, _, name = label.rpartition(".")
    if not app and name in near.module.scope.names:
        found = engine.evaluate(name, near.module, near.module.scope.end - 1, TYPE)
        if own := tuple(each.of for each in found if isinstance(each, Type)):
            return own
    classes = [each for each in engine.kept(engine.files.definitions_named, name, "python") if each.scope.kind == CLASS]
    if app:
        in_app = [each for each in classes if app in engine.kept(_labels, engine, _app_folder(each.source))]
    else:
        in_app = [each for each in classes if _app_folder(each.source) == _app_folder(near)]
    models = [each for each in in_app if each.parent is each.source.module and kind_of(engine, each) is Kind.MODEL]
    models = [each for each in models if "models" in each.source.local_path] or models
    return tuple(models) if len(models) == 1 else ()


def user_label(engine: Engine) -> str:
    """Return the value of the setting AUTH_USER_MODEL, or the empty string unless the repository has just one."""
    sources = [symbol.source for symbol in engine.files.symbols_named("AUTH_USER_MODEL")]
    sources = [source for source in sources if source.top == engine.top] or sources
    sources = [source for source in sources if not Vertex(source).is_test] or sources
    labels = {label.decode() for source in sources for label in _USER_MODEL.findall(source.text)}
    return labels.pop() if len(labels) == 1 else ""


def _app_folder(source: ParsedFile) -> str:
    """Return the folder that holds a file, or the `models` package that the file is in."""
    within = f"/{source.folder[len(source.top) :]}/".partition("/models/")[0]
    return join(source.top, within.strip("/"))


def _labels(engine: Engine, folder: str) -> set[str]:
    """Return the labels that an application may have: its folder's name, and any that its `AppConfig` gives."""
    found = {folder.rpartition("/")[2] or engine.files.root_name}
    for name in ("apps.py", "__init__.py"):
        if config := engine.files.at(join(folder, name)):
            found.update(label.decode() for label in _LABEL.findall(config.text))
    return found
