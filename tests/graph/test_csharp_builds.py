"""C#'s project files when they are edited, broken or strange, and the uses of members that are not called."""

import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).with_name("fixtures") / "csharp"
SDK = '<Project Sdk="Microsoft.NET.Sdk">{}</Project>'
CLOCK = "namespace Shop; public class Clock { public static void Tick() {} }"
USER = "namespace Shop; class User { void Run() { Clock.Tick(); Missing(); } }"


def refers(*names, condition=""):
    items = "".join(f'<ProjectReference Include="../{name}/{name}.csproj" />' for name in names)
    return f'<ItemGroup Condition="{condition}">{items}</ItemGroup>'


@pytest.fixture
def indexed(host, tmp_path):
    def index(files):
        for path, text in files.items():
            (tmp_path / "cs" / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "cs" / path).write_bytes(text if isinstance(text, bytes) else text.encode())
        client = host.client(tmp_path / "cs")
        assert client.call("manage_index", action="create")["status"] == "ok"
        return client

    return index


def test_each_project_gets_the_type_that_its_references_give(indexed, tmp_path):
    frameworks = "<PropertyGroup><TargetFrameworks>net8.0;net48</TargetFrameworks></PropertyGroup>"
    doubling = f"<PropertyGroup><A>aa</A>{'<A>$(A)$(A)</A>' * 200}</PropertyGroup>"
    projects = {
        "Edited": SDK.format(refers("Old")),
        "Wide": ('<?xml version="1.0" encoding="utf-16"?>\r\n' + SDK.format(refers("New"))).encode("utf-16"),
        "Cycle": SDK.format('<Import Project="loop.props" />' + refers("Cycle", "New")),
        "Doubling": SDK.format(doubling + refers("New")),
        "Both": SDK.format(
            frameworks
            + refers("Old", condition="'$(TargetFramework)' == 'net48'")
            + refers("New", condition="'$(TargetFramework)' != 'net48'")
        ),
        "Removed": SDK.format(refers("Old", "New") + '<ItemGroup><ProjectReference Remove="../Old/*" /></ItemGroup>'),
        "Alone": SDK.format(""),
        "Broken": "<Project>",
        "Deep": SDK.format(refers("New", condition="(" * 5000)),
    }
    files = {f"{name}/{name}.csproj": text for name, text in projects.items()}
    files |= {f"{name}/User.cs": USER for name in projects}
    for name in ("Old", "New"):
        files |= {f"{name}/{name}.csproj": SDK.format(""), f"{name}/Clock.cs": CLOCK}
    client = indexed(files | {"Cycle/loop.props": '<Project><Import Project="loop.props" /></Project>'})

    def callees(name):
        return client.call("call_graph", symbol=f"{name}/User.cs::User.Run", direction="callees")

    def meant(name):
        return sorted((edge["to"].partition("/")[0], edge["confidence"]) for edge in callees(name)["edges"])

    assert meant("Edited") == [("Old", "exact")]
    assert [meant(name) for name in ("Wide", "Cycle", "Doubling", "Removed")] == [[("New", "exact")]] * 4
    assert meant("Both") == [("New", "likely"), ("Old", "likely")]
    assert meant("Alone") == []
    assert callees("Edited")["warnings"] == []
    for name in ("Broken", "Deep"):
        assert meant(name) == [("New", "likely"), ("Old", "likely")]
        (warning,) = callees(name)["warnings"]
        assert warning["code"] == "GRAPH_PARTIAL" and f"{name}.csproj" in str(warning)
    (tmp_path / "cs/Edited/Edited.csproj").write_text(SDK.format(refers("New")))
    assert meant("Edited") == [("New", "exact")]


def test_reads_of_extension_properties_and_partial_properties_are_references(indexed, tmp_path):
    shutil.copytree(FIXTURES / "current", tmp_path / "cs")
    client = indexed({})

    def uses(member):
        references = client.call("find_references", symbol=f"Crates.cs::{member}")["references"]
        return [(each["line"], each["confidence"]) for each in references if each["file"] == "Uses.cs"]

    assert uses("CrateExtensions.Tag") == [(16, "exact"), (20, "exact")]
    assert uses("CrateExtensions.Empty") == [(19, "exact")]
    assert uses("CrateExtensions.Own") == []
    assert uses("Yard.Sign") == uses("Yard.Sign#2") == [(55, "exact")]


def test_a_project_is_evaluated_again_when_anything_that_it_read_or_missed_changes(indexed, tmp_path):
    files = {"src/App/App.csproj": SDK.format(""), "src/App/User.cs": USER}
    for name in ("Old", "New"):
        files |= {f"src/{name}/{name}.csproj": SDK.format(""), f"src/{name}/Clock.cs": CLOCK}
    client = indexed(files)

    def meant_after(path, text):
        file = tmp_path / "cs" / path
        file.unlink() if text is None else file.write_text(f"<Project>{text}</Project>")
        reply = client.call("call_graph", symbol="User.Run", direction="callees")
        return sorted(edge["to"].split("/")[1] for edge in reply["edges"]), bool(reply["warnings"])

    assert meant_after("unused.props", "") == ([], False)
    assert meant_after("Directory.Build.props", refers("Old")) == (["Old"], False)
    assert meant_after("Directory.Build.props", refers("New")) == (["New"], False)
    assert meant_after("src/Directory.Build.props", '<Import Project="*.items.props" />') == ([], False)
    assert meant_after("src/a.items.props", refers("Old")) == (["Old"], False)
    assert meant_after("src/a.items.props", "<") == (["New", "Old"], True)
    assert meant_after("unused.props", " ") == (["New", "Old"], True)
    assert meant_after("src/Directory.Build.props", None) == (["New"], False)
