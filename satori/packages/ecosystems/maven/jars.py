"""Tells which classes an archive holds, from its table of contents alone."""

from satori.packages.archives import OpenArchive
from satori.packages.manifests import Reads, remembered

_SUFFIXES = (".class", ".java", ".kt", ".scala", ".groovy")


@remembered
def contents(reads: Reads, archive: str) -> dict[str, str]:
    """Return the files of code in each folder, without nested classes. They are joined, as `/A.java/B.java/`."""
    reads.record(archive)
    try:
        names = [entry.filename for entry in OpenArchive(archive).entries()]
    except OSError:
        return {}
    folders: dict[str, list[str]] = {}
    for name in names:
        if name.endswith(_SUFFIXES) and "$" not in name:
            folder, _, file = name.rpartition("/")
            folders.setdefault(folder, []).append(file)
    return {folder: f"/{'/'.join(files)}/" for folder, files in folders.items()}


def package_and_class(written: str) -> tuple[str, str]:
    """Split an import such as `a.b.C.D` into the folder `a/b` and the class `C`, by the custom of capital letters."""
    words = written.removesuffix(".*").split(".")
    at = next((place for place, word in enumerate(words) if word[:1].isupper()), len(words))
    return "/".join(words[:at]), "".join(words[at : at + 1])
