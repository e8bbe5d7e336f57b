"""A tool's request record as a JSON schema, and a client's arguments as that record."""

import functools
import re
from typing import Any

import msgspec

from satori.api.requests import Request
from satori.core.errors import Invalid
from satori.frontends.tool import Tool
from satori.source.config import nearest

_AT = re.compile(r" - at `\$\.(\w+)")


@functools.cache
def input_schema(tool: Tool) -> dict[str, Any]:
    """Flat, with no references or unions: some clients understand neither."""
    definition = msgspec.json.schema_components([tool.request])[1][tool.request.__name__]
    properties = {}
    for name, schema in definition["properties"].items():
        schema = schema.get("anyOf", [schema])[0]
        properties[name] = {"type": "string"} | {k: v for k, v in schema.items() if k not in ("default", "maxLength")}
        if "items" in schema:
            properties[name]["items"] = {"type": "string"}
        if schema.get("maximum", 0) > 100_000:  # Limits that no real call meets only cost the agent tokens.
            del properties[name]["maximum"]
    return {
        "type": "object",
        "properties": properties,
        "required": definition["required"],
        "additionalProperties": False,
    }


def decode_arguments(tool: Tool, arguments: dict[str, Any]) -> Request:
    """A null counts as absent, "8" as 8 and one string as a list of it, since models send all three."""
    arguments = {name: value for name, value in arguments.items() if value is not None}
    schema = input_schema(tool)
    for name, value in arguments.items():
        if name not in schema["properties"]:
            raise Invalid(f"{tool.name} has no argument `{name[:50]}`. {nearest(name, schema['properties'])}")
        if name in ("path", "file", "symbol") and isinstance(value, str) and "\0" in value:
            raise Invalid(f"`{name}` holds a NUL character, which no path can. Remove it.")
        if schema["properties"][name]["type"] == "array" and isinstance(value, str):
            arguments[name] = _as_list(value)
    for name in schema["required"]:
        if name not in arguments:
            raise Invalid(f"{tool.name} needs `{name}`. {schema['properties'][name]['description']}")
    try:
        return msgspec.convert(arguments, tool.request, strict=False)
    except msgspec.ValidationError as error:
        at = _AT.search(str(error))
        assert at
        raise Invalid(_expectation(at[1], arguments[at[1]], schema["properties"][at[1]], str(error))) from None


def _as_list(value: str) -> list[str]:
    try:
        return msgspec.json.decode(value, type=list[str])
    except ValueError:
        return [value]


def _expectation(name: str, value: object, schema: dict[str, Any], error: str) -> str:
    if schema["type"] == "array":  # It is not quoted: a note's sources could hold a secret.
        limit = re.search(r"`(\w+)` of length <= (\d+)", error)
        most = f" {'with' if limit[1] == 'array' else 'each of'} at most {int(limit[2]):,}" if limit else ""
        return f"Give `{name}` as a list of strings{most}{' characters' * bool(limit and limit[1] == 'str')}."
    if limit := re.search(r"length <= (\d+)", error):
        return f"`{name}` has {len(str(value)):,} characters and the limit is {int(limit[1]):,}. Shorten it."
    wrong = f"`{name}` cannot be {msgspec.json.encode(value).decode()[:60]}."
    if "enum" in schema:
        return f"{wrong} Give one of: {', '.join(schema['enum'])}."
    if schema["type"] == "integer":
        highest = schema.get("maximum") or next(iter(re.findall(r"<= (\d+)", error)), None)
        return f"{wrong} Give a whole number from {schema['minimum']}{f' to {highest}' if highest else ''}."
    return f"{wrong} Give {'true or false' if schema['type'] == 'boolean' else 'a string'}."
