"""Which import a callee outside the repository is traced to. A comment `=>` lists the names expected on its line."""

import re

from harness import write

FILES = {
    "shop/__init__.py": "",
    "shop/base.py": "import httpx\nshared = httpx.Client()  # => httpx.Client\ndef make() -> httpx.Client: ...\n",
    "shop/web.py": """
import os.path, httpx, other, numpy as np
from typing import List, Optional
from httpx import Client as C
from flask.views import View
from shop.base import make, shared

def plain(url):
    print(len(url))
    httpx.get(url).json()  # => httpx.get
    np.linalg.norm(url)  # => numpy.linalg.norm
    os.path.join(url).strip()  # => os.path.join
    c = C()  # => httpx.Client
    c.send()  # => httpx.Client.send
    c.headers.update()
    httpx.__version__.split()
    with httpx.Client() as d:  # => httpx.Client
        d.close()  # => httpx.Client.close
    make().get(url)  # => httpx.Client.get
    shared.put(url)  # => httpx.Client.put

def typed(a: httpx.Client, b: Optional[other.Client], many: List[C], httpx=None):
    b.send()  # => other.Client.send
    many.append(b)
    httpx.get()
    for each in many:
        each.head()  # => httpx.Client.head

class Page(View):
    client: C
    def get(self):
        self.client.post()  # => httpx.Client.post
        self.as_view()  # => flask.views.View.as_view
        super().dispatch()  # => flask.views.View.dispatch
        self.request.args.get()

class Service:
    def __init__(self, given: other.Client):
        self.client = httpx.Client()  # => httpx.Client
        self.given = given
    def run(self):
        self.client.send()  # => httpx.Client.send
        self.given.send()  # => other.Client.send

class Both(View, C):
    def run(self):
        self.send()
""",
    "package.json": '{"name": "shop"}',
    "web/again.ts": 'export { z } from "zod";\n',
    "web/app.ts": """
import express, { Router, Request } from "express";
import * as fs from "node:fs";
import { Client } from "@acme/sdk/client";
import { z } from "./again";
export function run(request: Request, all: Client[]) {
  z.object({}).parse(1);  // => zod.z.object
  express();  // => express
  express.json();  // => express.json
  Router().get("/");  // => express.Router express.Router().get
  request.header("a").trim();  // => express.Request.header
  fs.readFileSync("a");  // => node:fs.readFileSync
  new Client().send();  // => @acme/sdk/client.Client @acme/sdk/client.Client.send
  all.forEach((each) => each.close());  // => @acme/sdk/client.Client.close
  console.log(JSON.parse("1"));
}
class Mine extends Client {
  go() { this.send(); }  // => @acme/sdk/client.Client.send
}
""",
    "web/old.js": """
const _ = require("lodash");
const { parse } = require("yaml");
function old() {
  _.merge({});  // => lodash.merge
  parse.call(_, "");  // => yaml.parse
  _.Cache.prototype.get.call(_);  // => lodash.Cache.get
  parse("");  // => yaml.parse
}
class Service {
  constructor() { this.cache = _.createCache(); }  // => lodash.createCache
  run() { this.cache.get(); }  // => lodash.createCache().get
}
""",
    "go.mod": "module example.com/shop\n",
    "main.go": """package main
import (
    "net/http"
    "github.com/gin-gonic/gin"
    y "gopkg.in/yaml.v3"
)
type Engine struct{ *gin.Engine }
type Service struct{ client *http.Client }
func (s *Service) run() {
    s.client.Do(nil)  // => net/http.Client.Do
}
func handle(c *gin.Context, e Engine) {
    c.JSON(200, len("a"))  // => github.com/gin-gonic/gin.Context.JSON
    c.Request.Context()
    e.Run()  // => github.com/gin-gonic/gin.Engine.Run
    y.Marshal(1)  // => gopkg.in/yaml.v3.Marshal
    r := gin.Default()  // => github.com/gin-gonic/gin.Default
    r.GET("/")  // => github.com/gin-gonic/gin.Default().GET
    request, _ := http.NewRequest()  // => net/http.NewRequest
    request.Cookies()  // => net/http.NewRequest().Cookies
    response, _ := http.Get("")  // => net/http.Get
    response.Body.Close()
}
""",
    "Cargo.toml": '[package]\nname = "shop"\nedition = "2021"\n[dependencies]\nserde_json = "1"\nreqwest = "1"\n',
    "src/lib.rs": """
use reqwest::blocking::Client;
use serde_json::{json, to_string as dump};
fn run(shared: std::sync::Arc<Client>) {
    serde_json::from_str::<u8>("1").unwrap();  // => serde_json::from_str
    dump(&1);  // => serde_json::to_string
    json!(1);  // => serde_json::json
    let client = Client::new();  // => reqwest::blocking::Client::new
    client.get("").send();  // => reqwest::blocking::Client::get
    client.clone();
    shared.post("");  // => reqwest::blocking::Client::post
    std::fs::read("");  // => std::fs::read
    println!("{}", String::new());
}
""",
    "java/shop/Shop.java": """package shop;
import com.google.gson.Gson;
import com.google.gson.TypeAdapter;
import java.util.List;
import static org.junit.Assert.assertEquals;
class Shop extends TypeAdapter<String> implements java.io.Serializable {
    Gson gson;
    void run(List<Gson> all) {
        gson.toJson(1).trim();  // => com.google.gson.Gson.toJson
        new Gson().newBuilder();  // => com.google.gson.Gson com.google.gson.Gson.newBuilder
        all.get(0).fromJson();  // => java.util.List.get com.google.gson.Gson.fromJson
        assertEquals(1, 1);  // => org.junit.Assert.assertEquals
        org.slf4j.LoggerFactory.getLogger();  // => org.slf4j.LoggerFactory.getLogger
        this.nullSafe();  // => com.google.gson.TypeAdapter.nullSafe
        toJsonTree("");  // => com.google.gson.TypeAdapter.toJsonTree
        gson.toString();
        System.out.println(String.valueOf(1));
    }
}
""",
    "php/Shop.php": r"""<?php
namespace Shop;
use Monolog\Logger;
use Symfony\Console\Command;
class Shop extends Command {
    public function run(Logger $log) {
        $log->info(strlen('a'));  // => Monolog\Logger::info
        (new \GuzzleHttp\Client())->get();  // => GuzzleHttp\Client GuzzleHttp\Client::get
        Logger::toLevel(1);  // => Monolog\Logger::toLevel
        $this->setName('a');  // => Symfony\Console\Command::setName
        new \DateTime();
    }
}
""",
}


def test_each_callee_is_traced_to_its_import(host, tmp_path):
    client = host.client(write(tmp_path, FILES))
    client.call("manage_index", action="create")
    expected = set()
    found = set()
    for file, text in FILES.items():
        for number, line in enumerate(text.split("\n"), 1):
            expected |= {(file, number, name) for name in "".join(re.findall(r"(?:#|//) => (.*)", line)).split()}
        for symbol in [file, *(each["symbolId"] for each in client.call("file_outline", file=file)["symbols"])]:
            reply = client.call("call_graph", symbol=symbol, direction="callees")
            found |= {(each["file"], each["line"], each["name"]) for each in reply.get("outside", ())}
    assert sorted(found) == sorted(expected)
