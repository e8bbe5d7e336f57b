"""Lists the suites, as package registries have them."""

from msgspec import Struct

from benchmarks.graph.truth import Subject

# From each test file to the functions that it runs. Each is `path:line`, with a line between its first decorator and
# its name.
Coverage = dict[str, list[str]]


class Suite(Struct, frozen=True):
    subject: Subject
    requirements: tuple[str, ...] = ()  # What its tests need beside the runner.
    kept: tuple[str, ...] = ()  # If given, all else at the root is build output, which a checkout would not have.
    dropped: tuple[str, ...] = ()  # Folders at the root that do not build.


_PYTEST = "pytest==8.3.5"

SUITES = (
    Suite(Subject("flask", "python", "pypi", "Flask", "3.1.3"), (_PYTEST, "asgiref", "python-dotenv")),
    Suite(Subject("jinja", "python", "pypi", "Jinja2", "3.1.6"), (_PYTEST, "trio")),
    Suite(
        Subject("werkzeug", "python", "pypi", "Werkzeug", "3.1.3"),
        (_PYTEST, "pytest-timeout", "ephemeral-port-reserve", "watchdog", "cryptography"),
    ),
    Suite(Subject("zod", "typescript", "npm", "zod", "4.3.6"), kept=("src", "package.json")),
    Suite(Subject("chi", "go", "debsrc", "golang-github-go-chi-chi/trixie", "5.2.0-1")),
    Suite(Subject("goldmark", "go", "debsrc", "golang-github-yuin-goldmark/trixie", "1.7.4-1")),
    Suite(Subject("click", "python", "pypi", "click", "8.1.8"), (_PYTEST,)),
    Suite(
        Subject("query-core", "typescript", "npm", "@tanstack/query-core", "5.40.0"),
        ("jsdom@24", "@testing-library/react@14", "react@18", "react-dom@18"),
        kept=("src", "package.json"),
    ),
    Suite(Subject("pflag", "go", "debsrc", "golang-github-spf13-pflag/trixie", "1.0.6-1")),
    Suite(
        Subject("starlette", "python", "pypi", "starlette", "0.46.2", held_out=True),
        (_PYTEST, "httpx", "trio", "itsdangerous", "jinja2", "python-multipart", "pyyaml"),
    ),
    Suite(
        Subject("tldraw-store", "typescript", "npm", "@tldraw/store", "4.1.2", held_out=True),
        ("@tldraw/state@4.1.2", "@tldraw/utils@4.1.2", "jsdom@24", "react@18"),
        kept=("src", "package.json"),
    ),
    Suite(
        Subject("go-restful", "go", "debsrc", "golang-github-emicklei-go-restful/trixie", "3.10.2-1", held_out=True),
        dropped=("examples",),
    ),
)
