"""Which command calls which tool. The command line is built from this, and replies use it to spell a next step."""


class Command:
    """A command that makes one tool call. It is no `NamedTuple`, since `typing` is slow to import."""

    def __init__(
        self,
        tool: str,
        summary: str,
        positional: tuple[str, ...] = (),  # The arguments that its one positional word can stand for.
        metavar: str = "",
        action: str | None = None,
        without: tuple[str, ...] = (),  # Arguments that get no flag.
        optional: bool = False,  # It means something without its positional word.
    ) -> None:
        self.tool = tool
        self.summary = summary
        self.positional = positional
        self.metavar = metavar
        self.action = action
        self.without = without
        self.optional = optional or "path" in positional


_WAITS = ("waitMs", "confirm")

COMMANDS = {
    "search": Command("search_codebase", "find where something happens", ("query",), "QUERY"),
    "continue": Command("continue_search", "show more results of a search", ("handle",), "HANDLE"),
    "context": Command(
        "get_context", "show the source that answers a question, or a map", ("query",), "QUERY", optional=True
    ),
    "outline": Command("file_outline", "list a file's definitions", ("file",), "FILE"),
    "refs": Command("find_references", "list every use of a name", ("symbol",), "SYMBOL"),
    "graph": Command("call_graph", "show callers, callees, imports or heirs", ("symbol",), "SYMBOL"),
    "impact": Command(
        "change_impact", "show what a change affects, and its tests", ("symbol",), "SYMBOL", optional=True
    ),
    "read": Command("read_file", "print a symbol, a file or some lines", ("symbol", "file"), "SYMBOL|FILE[:A-B]"),
    "index": Command("manage_index", "create an index, or bring it up to date", ("path",), "PATH", "sync", ("file",)),
    "status": Command("manage_index", "what is indexed; with --file, why", ("path",), "PATH", "status", _WAITS),
    "repair": Command(
        "manage_index", "verify an index, and mend what is damaged", ("path",), "PATH", "repair", ("file",)
    ),
    "clear": Command("manage_index", "delete an index", ("path",), "PATH", "clear", ("file", "waitMs")),
    "list": Command("list_codebases", "list the indexes"),
}

# These are the subcommands of `satori notes`.
NOTE_COMMANDS = {
    "brief": Command("workspace_brief", "show where things stand"),
    "search": Command("search_memory", "find notes", ("query",), "QUERY", without=("id",)),
    "show": Command("search_memory", "print one note", ("id",), "ID", without=("query", "noteStatus", "kind", "limit")),
    "list": Command("search_memory", "list the notes, the latest first", without=("query", "id", "limit")),
    "add": Command("write_memory", "write a note, as a candidate", ("title",), "TITLE"),
    "lease": Command("work_lease", "acquire, renew, release or list leases", ("action",)),
}


def flag_of(argument: str) -> str:
    """Spell a tool's argument as a flag: `startLine` becomes `--start-line`."""
    if argument == "repos":  # It is repeated for each.
        return "--repo"
    return "--" + "".join(f"-{letter.lower()}" if letter.isupper() else letter for letter in argument)
