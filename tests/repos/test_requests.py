"""HTTP calls lead to the routes that serve them. A comment says what each call asks for, or `none`."""

import re

import pytest
from harness import write
from side_by_side import SideBySide

SHOP = """from fastapi import APIRouter, FastAPI

class ShopRouter(APIRouter): ...

app = FastAPI()
router = ShopRouter(prefix="/api")
app.include_router(router)

def load(id): ...

@router.get("/orders")
def list_orders(): ...

@router.post("/orders")
def add_order(): ...

@router.delete("/orders")
def drop_orders(): ...

@router.get("/orders/latest")
def latest_order(): ...

@router.get("/orders/{id}")
def get_order(id):
    return load(id)

@router.delete("/orders/{id}")
def drop_order(id): ...

@router.put("/orders/{id}/items/{item}")
def put_item(id, item): ...

@app.get("/health")
def health(): ...

@app.get("/{rest:path}")
def anything(rest): ...
"""

LIST, ADD, LATEST = "GET /api/orders", "POST /api/orders", "GET /api/orders/latest"
GET, DROP, ITEM = "GET /api/orders/{id}", "DELETE /api/orders/{id}", "PUT /api/orders/{id}/items/{item}"
MEANT = {"list": LIST, "add": ADD, "latest": LATEST, "get": GET, "drop": DROP, "item": ITEM, "none": None}

CLIENTS = {
    "paths.py": 'ROOT = "/api"\nORDERS = ROOT + "/orders"\nONE = "/api/orders/{id}"\n',
    "by_constant.py": """import requests
from paths import ONE, ORDERS
def run(base, id):
    requests.get(base + ORDERS)  # => list
    requests.delete(base + ONE.format(id=id))  # => drop
""",
    "plain.py": """import os, aiohttp, httpx, requests, responses, urllib.request
from unittest import mock
BASE = os.environ["BASE"]
HUB = "https://api.github.com"
LAB = os.getenv("LAB", "https://gitlab.com")
shop = httpx.Client(base_url="http://localhost:8000/api")
def run(id, item, table, path, redis_client):
    requests.get("http://localhost:8000/api/orders?page=2")  # => list
    requests.post(f"{BASE}/api/orders/", json={"url": "/x"})  # => add
    requests.get(BASE + "/api/orders/" + str(id))  # => get
    requests.get("%s/api/orders/latest" % BASE)  # => latest
    requests.put("{}/api/orders/{}/items/{}".format(BASE, id, item))  # => item
    requests.request("DELETE", url=f"{BASE}/orders/{id}")  # => drop
    url = (
        f"{BASE}/api/orders/"
        f"{id}"
    )
    httpx.get(url, timeout=3)  # => get
    url += "/items/7"
    httpx.put(url)  # => item
    shop.get("orders")  # => list
    urllib.request.urlopen(f"{BASE}/api/orders", data=b"")  # => add
    requests.patch(f"{BASE}/api/orders")  # => none
    requests.get(f"{BASE}/{id}")  # => none
    requests.get(f"{BASE}/nowhere")  # => none
    requests.get(f"{BASE}/api/orders/{path}")  # => none
    requests.get(f"{HUB}/api/orders")  # => none
    requests.get(f"{LAB}/api/orders")  # => none
    requests.get("https://api.stripe.com/api/orders")  # => none
    table.get("/api/orders")  # => none
    found = requests.get(path).json()
    found.get("api/orders")  # => none
    redis_client.get("/api/orders")  # => none
    open("/api/orders")  # => none
    responses.post(f"{BASE}/api/orders")  # => none
    # requests.get("/api/orders")  # => none
async def later():
    async with aiohttp.ClientSession("https://api.github.com") as s:
        await s.get("/api/orders")  # => none
    async with aiohttp.ClientSession("http://shop:80") as s:
        await s.get("/api/orders")  # => list
class Orders:
    def _call(self, method, path, **options):
        return requests.request(method, f"{self.root}/api{path}", **options)
    def _create(self, path):
        return self._call("POST", path)
    def _read(self, id, route):
        return self._call("GET", f"{route}/{id}")
    def run(self, id):
        self._read(id, route="/orders")  # => get
        self._call("DELETE", f"/orders/{id}")  # => drop
        self._create("/orders")  # => add
""",
    "http.ts": """import axios from "axios";
export const shop = axios.create({ baseURL: "/api" });
export const hub = axios.create({ baseURL: "https://api.github.com" });
export async function load<T>(path: string, init?: RequestInit): Promise<T> {
  return (await fetch(`${process.env.API}/api${path}`, { ...init })).json();
}
""",
    "front.ts": """import axios from "axios";
import { hub, load, shop } from "./http";
const PATHS = { orders: "/api/orders" };
export async function run(id: string, query: string, seen: Map<string, string>, api: any) {
  await fetch("/api/orders");  // => list
  await fetch(`/api/orders/${id}`, { method: "DELETE" });  // => drop
  await fetch(`/api/orders${query}`);  // => list
  await fetch(new URL("/api/orders/latest", location.origin));  // => latest
  await axios({ method: "post", url: PATHS.orders });  // => add
  await shop.get<Order[]>("/orders/" + id);  // => get
  await hub.get("/api/orders");  // => none
  await load<Order>("/orders", { method: "POST" });  // => add
  await load(`/orders/${encodeURIComponent(id)}`);  // => get
  await ky.post("api/orders").json();  // => add
  await superagent.del(`/api/orders/${id}`);  // => drop
  await $fetch("/api/orders", { method: "POST" });  // => add
  useSWR("/api/orders", load);  // => list
  seen.get("/api/orders");  // => none
  api.put("/api/orders/1/items/2", async (request, reply) => reply.send());  // => none
  api.put("/api/orders/3/items/4", run);  // => none
  navigate("/api/orders");  // => none
}
export class OrderStore {
  private url = "api/orders";
  constructor(private web: HttpClient) {}
  one(id: number) {
    return this.web.get<Order>(`${this.url}/${id}`);  // => get
  }
}
""",
    "Page.vue": """<template><p>It's here</p></template>
<script setup>
const orders = await useFetch("/api/orders")  // => list
</script>
""",
    "Page.svelte": """<script>
async function add() { await fetch("/api/orders", { method: "POST" }) }  // => add
</script>
""",
    "client.go": """package client
import ("fmt"; "net/http"; "github.com/go-resty/resty/v2")
const orders = "/api/orders"
func (c *Shop) send(ctx context.Context, method, path string) {
	http.NewRequestWithContext(ctx, method, c.base+path, nil)
}
func Run(ctx context.Context, c *Shop, base string, id int, r *http.Request) {
	http.Get(base + orders)  // => list
	target := fmt.Sprintf("%s/api/orders/%d", base, id)
	http.NewRequestWithContext(ctx, http.MethodDelete, target, nil)  // => drop
	c.send(ctx, "POST", orders)  // => add
	rc := resty.New().SetBaseURL("http://shop/api")
	rc.R().SetResult(&id).Get("/orders/{id}")  // => get
	r.Header.Get("/api/orders")  // => none
}
""",
    "Calls.java": """class Calls {
  private RestTemplate template;
  void run(String base, long id, WebClient web, Map<String, String> seen) {
    template.getForObject(base + "/api/orders/{id}", Order.class, id);  // => get
    template.exchange(String.format("%s/api/orders/%d", base, id), HttpMethod.DELETE, null, Void.class);  // => drop
    web.post()
        .uri("/api/orders")  // => add
        .retrieve();
    HttpRequest.newBuilder(URI.create(base + "/api/orders")).build();  // => list
    new Request.Builder().url(base + "/api/orders").post(body).build();  // => add
    seen.put("/api/orders/1/items/2", base);  // => none
  }
}
""",
    "Feign.java": """import org.springframework.cloud.openfeign.FeignClient;
@FeignClient(name = "shop", path = "/api")
interface Feign {
  @GetMapping("/orders/{id}")  // => get
  Order one(@PathVariable long id);
  @RequestMapping(method = RequestMethod.POST, value = "/orders")  // => add
  Order add(Order order);
}
""",
    "Retro.kt": """import retrofit2.http.*
interface Retro {
    @DELETE("orders/{id}")  // => drop
    suspend fun drop(@Path("id") id: Long)
}
suspend fun run(client: HttpClient, base: String, id: Long) {
    client.get("$base/api/orders/${id}")  // => get
}
""",
    "client.rs": """async fn run(client: &reqwest::Client, base: &str, id: u32) {
    reqwest::get(format!("{base}/api/orders/{}", id)).await;  // => get
    let url = format!("{}/api/orders", base);
    client.post(&url).send().await;  // => add
}
""",
    "Calls.cs": """class Calls {
  private readonly HttpClient _web;
  async Task Run(int id) {
    await _web.GetFromJsonAsync<Order>($"api/orders/{id}");  // => get
    await _web.PostAsJsonAsync("/api/orders", id);  // => add
    var message = new HttpRequestMessage(HttpMethod.Delete, "/api/orders/" + id);  // => drop
  }
}
""",
    "calls.php": """<?php
function run($base, $id) {
    $shop = new Client(['base_uri' => 'http://shop/api/']);
    $shop->request('DELETE', "orders/$id");  // => drop
    Http::withToken($id)->post($base . '/api/orders');  // => add
    Http::get("{$base}/api/orders/{$id}");  // => get
}
""",
    "calls.rb": """class Calls
  def run(base, id)
    Net::HTTP.get(URI("#{base}/api/orders"))  # => list
    uri = URI.parse("#{base}/api/orders/#{id}")
    Net::HTTP::Delete.new(uri)  # => drop
    shop = Faraday.new(url: "http://shop/api")
    shop.post "orders", id  # => add
    HTTParty.get("#{base}/api/orders/latest")  # => latest
  end
end
""",
}
CLIENTS["habits.py"] = """import os, requests, requests_mock
import requests as rq
ORDERS = os.getenv("ORDERS", "http://shop:8000/api/orders")
def order_url(id):
    return f"{ORDERS}/{id}"
class Orders:
    def _url(self, path):
        return f"{self.base}/api{path}"
    def _ask(self, path, method="POST", *args):
        if method == "POST":
            return requests.post(url=self._url(path), *args)
        return requests.get(url=self._url(path), *args)
    def run(self, id, base, request, m):
        self._ask("/orders")  # => add
        self._ask("/orders", method="GET")  # => list
        requests.post(ORDERS)  # => add
        requests.get(order_url(id))  # => get
        requests.delete(self._url(f"/orders/{id}"))  # => drop
        requests.get("/".join([base, "api/orders", id]))  # => get
        requests.get("https://api.acme.com/api/orders")  # => list
        requests.get("https://shop.stripe.com/api/orders")  # => none
        requests.get(os.environ["SHOPIFY_URL"] + "/api/orders")  # => none
        request.session.get("/api/orders")  # => none
        m.get("http://shop/api/orders")  # => none
        rq.get(f"{base}/api/orders")  # => list
        requests.get("http://api.default:80/api/orders")  # => list
def on_hub(root="https://api.github.com"):
    requests.get(f"{root}/api/orders")  # => none
class StripeClient:
    def run(self):
        requests.get(f"{self.base}/api/orders")  # => none
"""
CLIENTS["links.ts"] = "export const endpoints = {\n  order: (id: string) => `/api/orders/${id}`,\n};\n"
CLIENTS["habits.ts"] = """import { endpoints } from "./links";
export function run(id: string) {
  fetch(endpoints.order(id));  // => get
}
"""
CLIENTS["options.ts"] = """const ORDERS = process.env.ORDERS || "http://localhost:3000/api/orders";
export function run() {
  const posting = { method: "POST" };
  window.fetch(ORDERS, posting);  // => add
  fetch(ORDERS, { ...posting, headers });  // => add
  fetch(ORDERS, optionsFor("POST"));  // => add
  axios.post(ORDERS, { url: "/x" });  // => add
  https.request({ hostname: "api.stripe.com", path: "/api/orders" });  // => none
}
"""
CLIENTS["handlers.ts"] = 'import { http } from "msw";\nexport const all = [http.post("/api/orders", resolver)];\n'
CLIENTS["built.go"] = """package client
func Build(c *Shop, id string) {
	u := url.URL{Scheme: "http", Host: c.host, Path: "/api/orders"}
	http.Get(u.String())  // => list
	v, _ := url.Parse(c.base)
	v.Path = "/api/orders/" + id
	http.Get(v.String())  // => get
	http.Get(c.root.JoinPath("api", "orders", id).String())  // => get
	gock.New("http://shop").Post("/api/orders")  // => none
}
"""
CLIENTS["Built.java"] = """class Built {
  RestClient other = RestClient.create("http://shop");
  void run(String shopUrl, long id, RestTemplate template, WebClient web) {
    template.getForObject(shopUrl + "/api/orders/{id}", Order.class, id);  // => get
    template.delete(UriComponentsBuilder.fromHttpUrl(shopUrl).path("/api/orders/{id}").build(id));  // => drop
    web.get().uri(each -> each.path("/api/orders").queryParam("page", 2).build());  // => list
    session.get("health");  // => none
    new HttpPost(shopUrl + "/api/orders");  // => add
    stubFor(post("/api/orders").willReturn(ok()));  // => none
  }
}
"""
CLIENTS["tests/test_own.py"] = """def test_own(client, server, base, port):
    client.get("/api/orders")  # => none
    client.get("http://testserver/api/orders")  # => none
    httpx.get(server.url + "/api/orders")  # => none
    httpx.get(f"http://localhost:{port}/api/orders")  # => none
    httpx.get(f"{base}/api/orders")  # => list
"""
CLIENTS["windows.py"] = "\ufeff# Größe\n" + CLIENTS["plain.py"].replace("\n", "\r\n")


def express(prefix, path):
    return {
        "app.js": f'const express = require("express");\nconst app = express();\n'
        f'app.use("{prefix}", require("./routes"));\napp.get("/health", (req, res) => res.end());\n',
        "routes.js": f'const router = require("express").Router();\nrouter.get("{path}", (req, res) => res.end());\n'
        "module.exports = router;\n",
    }


def django(prefix, path):
    return {
        "urls.py": f'from django.urls import include, path\nurlpatterns = [path("{prefix}", include("app.urls"))]\n',
        "app/__init__.py": "",
        "app/urls.py": f"from django.urls import path\nfrom . import views\n"
        f'urlpatterns = [path("{path}", views.show)]\n',
        "app/views.py": "def show(request): ...\n",
    }


REPOSITORIES = {
    "shop": {
        "main.py": SHOP,
        "settings.py": 'ALLOWED_HOSTS = [".acme.com"]\n',
        "tests/test_health.py": 'def test_health(client):\n    client.get("/health")\n'
        'def test_stubs(paths):\n    paths.get("/health")\n'
        '    with requests_mock.Mocker() as m:\n        m.post("http://shop/api/orders")\n',
        "tests/test_fake.py": 'from flask import Flask\napp = Flask("x")\n@app.get("/fake/thing")\ndef fake(): ...\n',
    },
    "billing-service": express("/billing", "/invoices") | django("a/", "bills/"),
    "mail": express("/mail", "/letters") | django("b/", "drafts/"),
    "clients": CLIENTS,
    "gateway": {
        "app.py": 'from flask import Flask\napp = Flask("x")\n@app.get("/billing/refunds")\n'
        'def refunds():\n    requests.get(f"{UPSTREAM}/billing/refunds")\n'
        'def unknown_domain():\n    requests.get("https://api.other.org/api/orders")\n'
        'def by_folder():\n    requests.get("http://north:80/stock")\n',
        **{f"{name}/app.js": express("", "")["app.js"].replace("health", "stock") for name in ("north", "south")},
    },
    "threads": {
        "api.py": "from starlette.requests import Request\ndef search(request): ...\n"
        'routes = [OwnRoute("/threads", search, methods=["POST"])]\n',
        "sdk.py": 'def search(base, version):\n    httpx.post(f"{base}/{version}/threads")\n',
    },
    "e2e": {"test_flow.py": 'def test_flow(client):\n    client.get("/billing/invoices")\n'},
    "ops": {
        "checks.py": "import os, requests\nBILLING_URL = os.environ['B']\n"
        'def by_host():\n    requests.get("http://mail:3000/health")\n'
        'def by_name():\n    requests.get(f"{BILLING_URL}/health")\n'
        'def by_nothing(base):\n    requests.get(f"{base}/health")\n'
        'def in_tests(base):\n    requests.get(f"{base}/fake/thing")\n'
        'def one_order(base):\n    requests.get(f"{base}/api/orders/1")\n'
        + "".join(
            f'def {name}():\n    requests.get("http://localhost{path}")\n'
            for name, path in [
                ("invoices", "/billing/invoices"),
                ("drafts", "/b/drafts/"),
                ("by_gateway", "/api/v1/billing/invoices"),
                ("mixed_express", "/mail/invoices"),
                ("mixed_django", "/a/drafts/"),
            ]
        ),
        "tests/test_checks.py": "from checks import one_order\ndef test_one():\n    one_order('')\n",
    },
}


@pytest.fixture(scope="module")
def joined(workers, tmp_path_factory):
    with SideBySide(workers, tmp_path_factory.mktemp("requests"), REPOSITORIES) as joined:
        yield joined


def requests_of(joined, symbol, direction):
    reply = joined.ask("call_graph", symbol, direction=direction, minConfidence="possible", limit=5000)
    return [edge for edge in reply["edges"] if edge["kind"] == "request"]


@pytest.fixture(scope="module")
def into_shop(joined):
    return requests_of(joined, "shop/main.py", "callers")


@pytest.mark.parametrize("file", CLIENTS)
def test_each_call_leads_to_its_route_from_both_ends(joined, into_shop, file):
    marks = ((number, re.search(r"=> (\w+)$", line)) for number, line in enumerate(CLIENTS[file].splitlines(), 1))
    expected = {(number, MEANT[mark[1]], "likely") for number, mark in marks if mark and MEANT[mark[1]]}
    inward = [edge for edge in into_shop if edge["file"] == file]
    assert {(edge["line"], edge["name"], edge["confidence"]) for edge in inward} == expected
    callers = {edge["from"] for edge in inward}
    outward = [edge for caller in callers for edge in requests_of(joined, f"clients/{caller}", "callees")]
    assert {(edge["line"], edge["name"], edge["confidence"]) for edge in outward} == expected


def test_a_host_or_a_name_tells_services_apart(joined):
    shop, billing, mail = (f"{file}::GET /health" for file in ("shop/main.py", "billing-service/app.js", "mail/app.js"))
    joined.assert_calls("ops/checks.py::by_host", mail, confidence="likely")
    joined.assert_calls("ops/checks.py::by_name", billing, confidence="likely")
    joined.assert_calls("ops/checks.py::by_nothing", shop, billing, mail, confidence="possible")
    joined.assert_calls("shop/tests/test_health.py::test_health", shop, confidence="likely")
    assert joined.callees("shop/tests/test_health.py::test_stubs") == {}


def test_routes_of_tests_and_prefixes_stay_in_their_repository(joined):
    joined.assert_calls("ops/checks.py::invoices", "billing-service/routes.js::GET /invoices", confidence="likely")
    joined.assert_calls("ops/checks.py::by_gateway", "billing-service/routes.js::GET /invoices", confidence="likely")
    joined.assert_calls("ops/checks.py::drafts", "mail/app/urls.py::ANY /drafts/", confidence="likely")
    joined.assert_calls("mail/app/urls.py::ANY /drafts/", "mail/app/views.py::show")
    for caller in ("in_tests", "mixed_express", "mixed_django"):
        assert joined.callees(f"ops/checks.py::{caller}") == {}


def test_a_request_goes_to_the_service_that_is_meant(joined):
    assert joined.callees("gateway/app.py::refunds") == {}
    joined.assert_calls("gateway/app.py::unknown_domain", "shop/main.py::GET /api/orders", confidence="possible")
    joined.assert_calls("gateway/app.py::by_folder", "gateway/north/app.js::GET /stock", confidence="likely")
    joined.assert_calls("threads/sdk.py::search", "threads/api.py::POST /threads", confidence="likely")
    joined.assert_calls("e2e/test_flow.py::test_flow", "billing-service/routes.js::GET /invoices", confidence="likely")


def test_the_callers_of_a_handler_lead_on_to_its_requests(joined):
    reply = joined.ask("call_graph", "shop/main.py::get_order", direction="callers")
    assert reply["recommendedNextAction"]["args"]["depth"] == 2
    assert "recommendedNextAction" not in joined.ask("call_graph", "shop/main.py::load", direction="callers")


def test_walks_and_paths_pass_through_a_request(joined):
    edges = joined.ask("call_graph", "shop/main.py::get_order", direction="callers", depth=2, limit=500)["edges"]
    assert ("checks.py::one_order", 2) in [(edge["from"], edge["depth"]) for edge in edges]
    reply = joined.ask("call_graph", "ops/tests/test_checks.py::test_one", to=f"{joined.folder}/shop/main.py::load")
    assert [edge["kind"] for edge in reply["paths"][0]] == ["call", "request", "route", "call"]


def test_a_change_reaches_the_client_and_its_tests(joined):
    reply = joined.ask("change_impact", "shop/main.py::get_order")
    assert "checks.py::one_order" in [each["symbolId"] for each in reply["affected"]]
    assert "tests/test_checks.py::test_one" in [each["symbolId"] for each in reply["tests"]]


def test_an_edit_at_either_end_is_seen(joined):
    write(joined.folder / "ops", {"new.py": 'import httpx\ndef run(base):\n    httpx.get(f"{base}/mail/stamps")\n'})
    assert joined.callees("ops/new.py::run") == {}
    write(joined.folder / "mail", express("/mail", "/stamps"))
    joined.assert_calls("ops/new.py::run", "mail/routes.js::GET /stamps", confidence="likely")
    write(joined.folder / "ops", {"new.py": 'import httpx\ndef run(base):\n    httpx.put(f"{base}/mail/stamps")\n'})
    assert joined.callers("mail/routes.js::GET /stamps") == {}
