"""A URL leads to its controller's action, or to the controller if that does not define the action."""

import shutil
from pathlib import Path


def test_a_url_finds_its_route_and_then_its_action(host, tmp_path):
    client = host.client(shutil.copytree(Path(__file__).with_name("fixtures") / "rails", tmp_path / "rails"))
    client.call("manage_index", action="create")
    for url, handler in (
        ("GET /photos/7/preview", "app/controllers/photos_controller.rb::PhotosController.preview"),
        ("GET /staff/users/7", "app/controllers/admin/users_controller.rb::Admin.UsersController"),
    ):
        route, served_by, *_ = client.call("search_codebase", query=url)["results"]
        assert (route["kind"], served_by["symbolId"]) == ("route", handler)
