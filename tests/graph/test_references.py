"""`find_references`: the role and the confidence of each occurrence, in every language.

After `<-` a line lists its occurrences from left to right. The marks are taken out before the file is written.
"""

import re
from textwrap import dedent

import pytest
from harness import NO_MODEL

CASES = {
    "py_setting/defaults.py::COOKIE_AGE": {
        "py_setting/defaults.py": "COOKIE_AGE = 3  <- definition exact",
        "py_setting/conf.py": """
            class Lazy:
                def __getattr__(self, name): ...
            settings = Lazy()
            def override(**values): ...
            """,
        "py_setting/use.py": """
            import os
            from py_setting import defaults
            from py_setting.conf import override, settings
            def read(unknown):
                '''Reads COOKIE_AGE.'''  <- string text
                override(COOKIE_AGE=1)  <- write likely
                print(f"COOKIE_AGE={defaults.COOKIE_AGE!r} {{COOKIE_AGE}}")  <- string text, read exact, string text
                defaults.COOKIE_AGE += 1  # COOKIE_AGE  <- write exact, comment text
                return settings.COOKIE_AGE, unknown.COOKIE_AGE, os.COOKIE_AGE  <- read likely, read possible, read other
            def shadow(COOKIE_AGE):  <- definition other
                return COOKIE_AGE  <- read other
            """,
        "py_setting/page.html": "<p>{{ COOKIE_AGE }}</p>  <- text text",
        "py_setting/README.md": "Set `COOKIE_AGE`.  <- text text",
    },
    "py_tuple/shapes.py::Disc.spin": {
        "py_tuple/shapes.py": """
            class Box:
                def spin(self): ...  <- definition other
            class Disc:
                def spin(self): ...  <- definition exact
            def use(pair: tuple[Disc, Box]):
                for shape in (Box(), Disc()):
                    shape.spin()  <- call likely
                pair[0].spin()  <- call likely
                _, box = pair
                box.spin()  <- call other
            """,
    },
    "py_site/settings.py::PAGE_SIZE": {
        "py_site/settings.py": "PAGE_SIZE = 3  <- definition exact",
        "py_site/views.py": """
            import os
            from framework import limits, override_settings, settings
            @override_settings(PAGE_SIZE=1)  <- write likely
            def view():
                print(os.path.PAGE_SIZE)  <- read other
                return settings.PAGE_SIZE, limits.PAGE_SIZE  <- read likely, read possible
            """,
    },
    "py_path/guards/csrf.py::Guard": {
        "py_path/__init__.py": "",
        "py_path/guards/csrf.py": "class Guard: ...  <- definition exact",
        "py_path/guards/__init__.py": """
            from .csrf import Guard, Guard as Shield  <- import exact, import exact, import exact
            __all__ = ["Guard"]  <- string exact
            """,
        "py_path/settings.py": """
            from typing import Literal, Optional
            from py_path import guards
            from py_path.guards import (
                Guard,  <- import exact
            )
            CHAIN = ["py_path.guards.csrf.Guard", "py_path.guards.Guard"]  <- string likely, string likely
            OTHERS = ["elsewhere.csrf.Guard", "a Guard"]  <- string text, string text
            def make(a: "Guard", b: Optional["Guard"], c: Literal["Guard"]):  <- type exact, type exact, string text
                return guards.Shield()  <- call exact
            """,
        "py_path/app.yaml": "factory: py_path.guards.csrf:Guard  <- text likely",
    },
    "py_field/m.py::Order.amount": {
        "py_field/m.py": """
            from dataclasses import dataclass
            @dataclass
            class Order:
                amount: int  <- definition exact
                def double(self):
                    return (self
                        .amount)  <- read exact
            class Gift(Order):
                amount = 0  <- override exact
            class Dose:
                def __init__(self, amount):  <- definition other
                    self.amount = amount  <- write other, read other
            def use(orders: list[Order], dose: Dose):
                Order(amount=1), Dose(amount=1)  <- write exact, write other
                getattr(orders[0], "amount")  <- string exact
                return [each.amount for each in orders], dose.amount  <- read exact, read other
            """,
    },
    "py_attribute/m.py::Pool.capacity": {
        "py_attribute/m.py": """
            class Pool:
                def __init__(self, capacity):  <- definition other
                    self.capacity = capacity  <- write exact, read other
            print(Pool(1).capacity)  <- read exact
            """,
    },
    "py_parameter/m.py::fetch.retries": {
        "py_parameter/m.py": """
            def fetch(url, retries=1):  <- definition exact
                return retries  <- read exact
            def other(retries): ...  <- definition other
            fetch("a", retries=2)  <- write exact
            """,
    },
    "py_unpacked/m.py::ceiling": {
        "py_unpacked/m.py": "floor, ceiling = 1, 2  <- write exact",
        "py_unpacked/use.py": """
            from py_unpacked.m import ceiling  <- import possible
            print(ceiling)  <- read possible
            """,
    },
    "py_method/m.py::Shape.outline": {
        "py_method/m.py": """
            class Base:
                def outline(self): ...  <- definition likely
            class Shape(Base):
                def outline(self): ...  <- definition exact
            class Square(Shape):
                def outline(self):  <- override exact
                    super().outline()  <- call exact
            class Essay:
                def outline(self): ...  <- definition other
            def draw(base: Base, square: Square, essay: Essay, unknown):
                base.outline(), square.outline()  <- call likely, call likely
                essay.outline(), unknown.outline()  <- call other, call possible
            """,
    },
    "ts_field/types.ts::Options.staleFor": {
        "ts_field/types.ts": """
            export interface Options {
              staleFor?: number  <- definition exact
              onChange?: (staleFor: number) => void  <- definition other
            }
            export interface Bread { staleFor: string }  <- definition other
            export function watch(options: Options, more?: { all: Options[] }) {}
            export const Watcher = (props: Options) => null
            """,
        "ts_field/use.tsx": """
            import { type Bread, type Options, watch, Watcher } from './types'
            const typed: Options = { staleFor: 1 }  <- write exact
            const bread: Bread = { staleFor: 'a' }  <- write other
            const loose = { staleFor: 1 }  <- write possible
            function make(staleFor: number): Options {  <- definition other
              watch({ staleFor }, { all: [{ 'staleFor': 2 }] })  <- write exact, write exact
              return typed ? { staleFor: 1 } : {}  <- write exact
            }
            function take({ staleFor: age }: Options, other: Options) {  <- read exact
              const { staleFor = 1 } = other  <- read exact
              return `staleFor ${other?.staleFor} ${other['staleFor']}`  <- string text, read exact, read exact
            }
            type Some = Pick<Options, 'staleFor'> | Options['staleFor']  <- type exact, type exact
            const cast = { staleFor: 1 } satisfies Options  <- write exact
            const view = <Watcher staleFor={1} />  <- write exact
            const pattern = /staleFor'/, $staleFor = 1  <- string text, read other
            """,
    },
    "ts_union/m.ts::Added.payload": {
        "ts_union/m.ts": """
            interface Added { type: 'added'; payload: string }  <- definition exact
            interface Removed { type: 'removed'; payload: string }  <- definition other
            function send(event: Added | Removed) {}
            send({ type: 'added', payload: 'a' })  <- write exact
            send({ type: 'removed', payload: 'a' })  <- write other
            """,
    },
    "js_alias/core.js::toil": {
        "js_alias/core.js": """
            export function toil() {}  <- definition exact
            export default toil  <- read exact
            """,
        "js_alias/index.js": "export { toil as labour } from './core.js'  <- import exact, import exact",
        "js_alias/use.js": """
            import drudge from './core.js'  <- import exact
            import * as all from './index.js'
            drudge()  <- call exact
            all.labour()  <- call exact
            window.toil(), JSON.toil()  <- call possible, call other
            function local(labour) { return labour }
            """,
        "js_alias/old.cjs": """
            const { toil: slog } = require('./core.js')  <- import exact, read exact
            slog()  <- call exact
            """,
    },
    "ts_spread/m.ts::Outgoing.verb": {
        "ts_spread/m.ts": """
            interface Outgoing { verb: string }  <- definition exact
            interface Config { verb?: string }  <- definition other
            type Merged = Merge<Outgoing> & { verb?: string }  <- definition possible
            type Verb<T> = T extends Outgoing ? T['verb'] : never  <- type possible
            function send(config: Config, merged: Merged) {
              const outgoing: Outgoing = { ...config }
              return [outgoing.verb, merged.verb]  <- read likely, read possible
            }
            """,
    },
    "ts_family/m.ts::Cat.speak": {
        "ts_family/m.ts": """
            interface Pet { speak(): void }  <- definition likely
            class Cat implements Pet { speak() {} purr() {} }  <- definition exact
            class Dog implements Pet { speak() {} }  <- definition likely
            class Radio { speak() {} tune() {} }  <- definition other
            function greet(this: Cat) { return this.speak }  <- read exact
            """,
    },
    "java/com/shop/Till.java::Till": {
        "java/com/shop/Till.java": """
            package com.shop;
            class Till {  <- definition exact
                Till() {}  <- definition exact
                static Till open() { return new Till(); }  <- type exact, call exact
            }
            """,
    },
    "go/shape.go::Shape.Girth": {
        "go/shape.go": """
            package m
            type Shape interface {
                Girth() int  <- definition exact
            }
            type Disc struct{}
            func (d Disc) Girth() int { return 1 }  <- override exact
            func measure(s Shape, d Disc) int { return s.Girth() + d.Girth() }  <- call exact, call likely
            """,
    },
    "go/m.go::Server.Backlog": {
        "go/m.go": """
            package m
            type Server struct {
                Backlog int  <- definition exact
            }
            type Team struct {
                Backlog int  <- definition other
            }
            func use(s *Server, t Team) int {
                _ = &Server{Backlog: 1}  <- write exact
                _ = []Server{{Backlog: 1}}  <- write exact
                _ = Team{Backlog: 1}  <- write other
                _ = `Backlog`  <- string text
                return s.Backlog + t.Backlog  <- read exact, read other
            }
            """,
    },
    "rust/src/lib.rs::Frame.stride": {
        "rust/Cargo.toml": '[package]\nname = "frames"',
        "rust/src/lib.rs": """
            pub struct Frame {
                pub stride: u32,  <- definition exact
            }
            fn make<'a>(stride: u32) -> Frame {  <- definition other
                let other = Frame { stride: 1 };  <- write exact
                let Frame { stride: step } = other;  <- read exact
                println!("{} stride", other.stride);  <- string text, read exact
                Frame { stride }  <- write exact
            }
            """,
    },
    "rust/src/items.rs::MAX_DEPTH": {
        "rust/src/main.rs": """
            mod items;
            use crate::items::{
                MAX_DEPTH,  <- import exact
            };
            fn main() {
                println!("{MAX_DEPTH} {}", items::MAX_DEPTH);  <- read exact, read exact
            }
            """,
        "rust/src/items.rs": "pub const MAX_DEPTH: u32 = 1;  <- definition exact",
    },
    "c/ring.h::ring.slots": {
        "c/ring.h": """
            struct ring {
                int slots;  <- definition exact
            };
            int ring_drain(struct ring *r);
            """,
        "c/ring.c": """
            #include "ring.h"
            static struct ring first = { .slots = 1 };  <- write exact
            int ring_drain(struct ring *r) {
                int slots = r->slots--;  <- definition other, write exact
                return slots;  <- read other
            }
            """,
    },
    "c/pump.c::pump_start": {
        "c/pump.h": "void pump_start(void);  <- definition exact",
        "c/pump.c": """
            #include "pump.h"
            void pump_start(void) {}  <- definition exact
            """,
        "c/main.c": """
            #include "pump.h"
            void (*hook)(void) = pump_start;  <- read exact
            int main(void) { pump_start(); }  <- call exact
            """,
    },
    "java/com/shop/Pricing.java::Pricing.quote": {
        "java/com/shop/Pricing.java": """
            package com.shop;
            public interface Pricing {
                int quote(int count);  <- definition exact
            }
            """,
        "java/com/shop/Flat.java": """
            package com.shop;
            class Flat implements Pricing {
                public int quote(int count) { return 1; }  <- override exact
                int quote(int count, int more) { return 2; }  <- definition other
                int use(Pricing p) {
                    return p.quote(1) + quote(1) + quote(1, 2);  <- call exact, call likely, call other
                }
            }
            """,
        "java/beans.xml": '<bean method="com.shop.Pricing#quote"/>  <- text likely',
    },
    "cs/Cart.cs::Cart.Discount": {
        "cs/Cart.cs": """
            class Cart {
                public int Discount { get; set; }  <- definition exact
                string Show() => $"Discount {Discount}";  <- string text, read exact
                static Cart Make() => new Cart { Discount = 1 };  <- write exact
            }
            """,
    },
    "vue/Counter.vue::tally": {
        "vue/Counter.vue": """
            <template><p title="tally">It's the tally</p>  <- text text, text text
            <p :a="tally">{{ tally + 'tally' }}</p>  <- read exact, read exact, string text
            <p :a="{ tally: 1 }">{{ row.tally }}</p></template>  <- write possible, read possible
            <script setup>
            const tally = 1  <- definition exact
            console.log(tally)  <- read exact
            </script>
            """,
    },
    "vue/Gauge.vue::gauge": {
        "vue/Gauge.vue": """
            <template>{{ gauge }}</template>  <- read exact
            <script setup>
            import { ref } from "vue"
            const gauge = ref(0)  <- definition exact
            </script>
            """,
        "vue/Plain.vue": """
            <template>{{ gauge }}</template>  <- read possible
            """,
    },
    "svelte/Sum.svelte::subtotal": {
        "svelte/Sum.svelte": """
            <script>
            const subtotal = 1  <- definition exact
            </script>
            {#if subtotal}subtotal {subtotal + 1}{/if}  <- read exact, text text, read exact
            <style>p { subtotal: 1 }</style>  <- text text
            """,
    },
    "here/a.rb::salute": {
        "here/a.rb": """
            def salute; end  <- definition exact
            puts(<<~ONE, <<~'TWO', salute()) # salute  <- call exact, comment text
              it's salute #{salute()}  <- string text, call exact
            ONE
              #{salute}  <- string text
            TWO
            shifted = 1 <<BITS
            salute()  <- call exact
            """,
    },
    "here/a.sh::hail": {
        "here/a.sh": """
            hail() { :; }  <- definition exact
            cat <<END | hail  <- call exact
            hail " $(hail)  <- string text, call exact
            END
            text="$(cat <<'END'
            " $(hail)  <- string text
            END
            )"
            hail  <- call exact
            """,
    },
    "here/a.php::beckon": {
        "here/a.php": """
            <?php
            function beckon() {}  <- definition exact
            $page = <<<HTML
              it's beckon() {$view->show(beckon())}  <- string text, call exact
              HTML;
            $raw = <<<'RAW'
            {$beckon}  <- string text
            RAW;
            beckon();  <- call exact
            """,
    },
    "py_duck/m.py::Real.advance": {
        "py_duck/m.py": """
            class Real:
                def advance(self): ...  <- definition exact
            class Fake:
                def advance(self): ...  <- definition other
            shared = Fake()
            class Holder:
                kind = Fake
                typed: Fake = Fake()
                def __init__(self):
                    self.held, self.plain = Fake(), {}
                def run(self):
                    self.held.advance(), self.plain.advance()  <- call possible, call possible
                    self.kind().advance(), shared.advance()  <- call possible, call possible
                    self.typed.advance()  <- call other
            def filled():
                fakes, words = {"a": Fake()}, {"a": "word"}
                fakes["b"] = words["b"] = Real()
                fakes["b"].advance(), words["b"].advance()  <- call possible, call possible
                words.get("b").advance()  <- call possible
                for each in fakes.values():
                    each.advance()  <- call possible
            def proven(one: Fake, many: list[Fake], words: list[str]):
                made = Fake()
                made.advance(), Fake().advance(), Fake.advance  <- call other, call other, read other
                one.advance(), many[0].advance(), words[0].advance()  <- call other, call other, call other
            """,
    },
    "js_taken/lib.js::unpack": {
        "js_taken/lib.js": """
            function unpack() {}  <- definition exact
            module.exports = { unpack }  <- write exact
            """,
        "js_taken/use.js": """
            function declared() {
              const { unpack } = require("./lib")  <- import exact
              unpack()  <- call exact
            }
            function assigned() {
              let unpack;  <- read likely
              ({ unpack } = require("./lib"))  <- read exact
              unpack()  <- call likely
            }
            function computed(path) {
              const { unpack } = require(path)  <- read possible
              unpack()  <- call possible
            }
            import("./lib").then(({ unpack }) => unpack())  <- read possible, call possible
            function own(unpack) { unpack() }  <- read other, call other
            """,
    },
    "ts_shape/m.ts::Hiker.stroll": {
        "ts_shape/m.ts": """
            class Hiker { stroll() {} rest() {} }  <- definition exact
            class Walker { stroll() {} }  <- definition possible
            class Robot { stroll() {} charge() {} }  <- definition other
            interface Guest { stroll(): void; pay?(): void }  <- definition possible
            function go(walker: Walker, robot: Robot, guest: Guest) {
              walker.stroll(), robot.stroll(), guest.stroll()  <- call possible, call other, call possible
            }
            go(new Hiker(), new Robot(), new Hiker())
            """,
    },
    "rb/meter.rb::Meter.reading": {
        "rb/meter.rb": """
            class Meter
              def reading; end  <- definition exact
              def show
                "reading #{reading()}" # reading  <- string text, call exact, comment text
              end
            end
            """,
        "rb/use.rb": "puts meter.reading, other.reading  <- call likely, call possible",
    },
    "kt/Limits.kt::MAX_LOAD": {
        "kt/Limits.kt": """
            const val MAX_LOAD = 1  <- definition exact
            fun show() = "MAX_LOAD $MAX_LOAD"  <- string text, read exact
            """,
        "kt/Use.kt": "fun use() = MAX_LOAD  <- read exact",
    },
    "php_field/Tally.php::Tally.summed#2": {
        "php_field/Tally.php": """
            <?php
            namespace Counting;
            class Tally {
                private $summed;  <- definition exact
                public function __construct() { $this->summed = new Tally(); }  <- write exact
                public function summed($summed) {  <- definition other, definition other
                    return $this->summed + $summed + $this->summed();  <- read exact, read other, call other
                }
            }
            """,
        "php_field/use.php": """
            <?php
            use Counting\\Tally as Count;
            class Tally { public static $summed; }  <- definition other
            function pay(Count $count, $unknown) {
                return $count?->summed + $unknown->summed + Tally::$summed;  <- read exact, read possible, read other
            }
            """,
    },
    "php_promoted/Parcel.php::Parcel.girth": {
        "php_promoted/Parcel.php": """
            <?php
            class Parcel { public function __construct(public int $girth) {} }  <- definition exact
            $parcel = new Parcel(girth: 1);  <- write likely
            echo $parcel->girth, "{$parcel->girth}";  <- read exact, read exact
            """,
    },
    "php_class/Hamper.php::Hamper": {
        "php_class/Hamper.php": """
            <?php
            namespace Picnic;
            class Hamper { const SIZE = 1; }  <- definition exact
            """,
        "php_class/use.php": """
            <?php
            namespace Outing;
            use Picnic\\Hamper;  <- import exact
            function pack(Hamper $Hamper): \\Picnic\\Hamper {  <- type exact, definition other, type exact
                return [Hamper::class, Hamper::SIZE, \\Vendor\\Hamper::SIZE];  <- type exact, type exact, type other
            }
            """,
    },
    "php/app/Jobs/Mailer.php::Mailer": {
        "php/app/Jobs/Mailer.php": """
            <?php
            class Mailer {}  <- definition exact
            """,
        "php/use.php": """
            <p>The user's Mailer</p>  <- text text
            <?php # Mailer  <- comment text
            $job = ['App\\Jobs\\Mailer', new Mailer()];  <- string likely, call exact
            """,
    },
    "lua/m.lua::wind_up": {
        "lua/m.lua": """
            function wind_up() end  <- definition exact
            --[[ wind_up ]] wind_up()  <- comment text, call exact
            """,
    },
    "sh/run.sh::clean_up": {
        "sh/run.sh": """
            clean_up() { :; }  <- definition exact
            echo "$# $(clean_up)" # clean_up  <- call exact, comment text
            """,
    },
    "poll_seconds": {
        "word/app.toml": "poll_seconds = 3  <- text text",
        "word/m.py": """
            def wait(config):
                poll_seconds = config["poll_seconds"]  <- write possible, string text
            """,
    },
}
MARK = re.compile(r"  <- (.*)")


def lines_of(text):
    return dedent(text).strip("\n").split("\n")


@pytest.fixture(scope="module")
def client(_shared_world):
    files = {path: MARK.sub("", "\n".join(lines_of(text))) for case in CASES.values() for path, text in case.items()}
    client = _shared_world.client(_shared_world.repository(files), **NO_MODEL)
    yield client
    client.close()


@pytest.mark.parametrize("symbol", CASES)
def test_each_occurrence_has_its_role_and_confidence(client, symbol):
    expected = [
        f"{path}:{number} {verdict}"
        for path, text in sorted(CASES[symbol].items())
        for number, line in enumerate(lines_of(text), 1)
        for mark in MARK.findall(line)
        for verdict in mark.split(", ")
    ]

    reply = client.call("find_references", symbol=symbol, includeOthers=True)

    assert (reply["status"], reply["warnings"]) == ("ok", [])
    found = sorted(reply["references"], key=lambda each: (each["file"], each["line"], each["column"]))
    assert [f"{each['file']}:{each['line']} {each['role']} {each['confidence']}" for each in found] == expected
    for each in found:
        line = lines_of(CASES[symbol][each["file"]])[each["line"] - 1]
        assert line.startswith(each.get("alias", reply["name"]), each["column"] - 1)
