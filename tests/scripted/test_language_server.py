"""The language server, through the bare protocol."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

from support import CLEAN, RACY, SIZED, InFolder


def children(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def framed(content, headers=b"Content-Length: %d"):
    return headers % len(content) + b"\r\n\r\n" + content


class Client(InFolder):
    def setUp(self):
        super().setUp()
        self.server = subprocess.Popen(
            ["smemlint", "--lsp"], cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.enterContext(self.server)
        self.addCleanup(self.server.kill)

    def initialize(self):
        self.send("initialize", {"capabilities": {}}, id=1)
        self.assertTrue(self.receive()["result"]["capabilities"]["hoverProvider"])

    def send(self, method, params, **more):
        self.send_bytes(framed(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()))

    def send_bytes(self, data):
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def refusal(self):
        response = self.receive()
        return response["id"], response["error"]["code"]

    def receive(self):
        length = int(self.server.stdout.readline().split(b":")[1])
        self.server.stdout.readline()
        return json.loads(self.server.stdout.read(length))

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def open(self, name, text):
        self.send("textDocument/didOpen", {"textDocument": {"uri": self.uri(name), "version": 1, "text": text}})

    def change(self, name, version, text):
        document = {"uri": self.uri(name), "version": version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def diagnostics(self, name):
        while (params := self.receive()["params"])["uri"] != self.uri(name):
            pass
        return params["diagnostics"]

    def hang(self):
        """Starts an analysis that waits for ever at a pipe, and returns its process."""
        os.mkfifo(self.folder / "gate.h")
        self.open("a.cu", '#include "gate.h"\n' + RACY)
        while not children(self.server.pid):
            time.sleep(0.01)
        return children(self.server.pid)[0]


class Protocol(Client):
    UNKNOWN = b'{"jsonrpc": "2.0", "id": "x", "method": "unknown"}'

    def test_nothing_is_served_before_initialize_or_after_shutdown(self):
        self.open("early.cu", RACY)
        self.send("shutdown", None, id=7)
        self.assertEqual(self.refusal(), (7, -32002))
        self.initialize()
        self.send("initialize", {"capabilities": {}}, id=2)
        self.assertEqual(self.refusal(), (2, -32600))
        self.open("a.cu", CLEAN)
        self.assertEqual(self.receive()["params"]["uri"], self.uri("a.cu"))
        self.send("shutdown", None, id=3)
        self.assertIsNone(self.receive()["result"])
        self.send("textDocument/didClose", {"textDocument": {"uri": self.uri("a.cu")}})
        self.send("shutdown", None, id=4)
        self.assertEqual(self.refusal(), (4, -32600))
        self.send("exit", None)
        self.assertEqual(self.server.wait(), 0)

    def test_an_exit_with_no_shutdown_has_status_1(self):
        self.send("exit", None)
        self.assertEqual(self.server.wait(), 1)

    def test_a_malformed_message_gets_its_error_and_the_next_is_served(self):
        self.initialize()
        for message, refusal in (
            (framed(b'{"id": 1,'), (None, -32700)),
            (framed(b""), (None, -32700)),
            (framed(b'"\xff"'), (None, -32700)),
            (framed(self.UNKNOWN, b"Content-Size: %d"), (None, -32700)),
            (framed(self.UNKNOWN, b"Content-Length: -%d"), (None, -32700)),
            (framed(self.UNKNOWN, b"Content-Length: %d\r\nContent-Type: text/json; charset=latin1"), (None, -32700)),
            (framed(b"[%s]" % self.UNKNOWN), (None, -32600)),
            (framed(b'{"id": 2, "method": "shutdown"}'), (2, -32600)),
            (framed(b'{"jsonrpc": "2.0", "id": 2}'), (2, -32600)),
            (framed(b'{"jsonrpc": "2.0", "method": 7}'), (None, -32600)),
            (framed(b'{"jsonrpc": "2.0", "id": [], "method": "shutdown"}'), (None, -32600)),
            (framed(b'{"jsonrpc": "2.0", "id": 2, "method": "shutdown", "params": 7}'), (2, -32600)),
            (framed(b'{"jsonrpc": "2.0", "id": 2, "method": "textDocument/hover"}'), (2, -32602)),
            (framed(b'{"jsonrpc": "2.0", "id": 2, "method": "textDocument/codeAction"}'), (2, -32602)),
        ):
            with self.subTest(message):
                self.send_bytes(message + framed(self.UNKNOWN))
                self.assertEqual([self.refusal(), self.refusal()], [refusal, ("x", -32601)])

    def test_headers_come_in_any_case_and_order(self):
        self.initialize()
        self.send_bytes(framed(b'{"jsonrpc": "2.0", "id": 5, "result": null}'))
        for headers in (b"content-length:%d", b"CONTENT-TYPE: application/json; charset=utf8\r\nCONTENT-LENGTH: %d"):
            self.send_bytes(framed(self.UNKNOWN, headers))
            self.assertEqual(self.refusal(), ("x", -32601))

    def test_half_a_message_holds_up_no_analysis(self):
        self.initialize()
        self.open("a.cu", CLEAN)
        self.send_bytes(framed(self.UNKNOWN)[:30])
        self.assertEqual(self.diagnostics("a.cu"), [])
        self.send_bytes(framed(self.UNKNOWN)[30:])
        self.assertEqual(self.refusal(), ("x", -32601))

    def test_each_request_gets_one_reply_though_its_analysis_never_ends(self):
        self.initialize()
        self.hang()
        place = {"textDocument": {"uri": self.uri("a.cu")}, "position": {"line": 1, "character": 17}}
        self.send("textDocument/hover", place, id=2)
        self.send("textDocument/hover", place, id=3)
        self.send("$/cancelRequest", {"id": 2})
        self.assertEqual(self.refusal(), (2, -32800))
        self.send("shutdown", None, id=4)
        self.assertEqual([self.receive()["id"], self.receive()["id"]], [3, 4])
        self.assertEqual(children(self.server.pid), [])

    def test_only_the_kinds_of_action_that_are_asked_for_are_given(self):
        self.initialize()
        self.open("a.cu", RACY + "void run(float* x) { flip<<<1, 256>>>(x); }")
        where = {"textDocument": {"uri": self.uri("a.cu")}, "range": self.diagnostics("a.cu")[0]["range"]}
        for kind in ("quickfix", "refactor"):
            self.send("textDocument/codeAction", {**where, "context": {"only": [kind]}}, id=kind)
            self.assertEqual(bool(self.receive()["result"]), kind == "quickfix")


class LanguageServer(Client):
    def setUp(self):
        super().setUp()
        self.initialize()

    def test_a_text_needs_no_file(self):
        for name in ("new/a.cu", "untitled:Untitled-1"):
            self.open(name, RACY)
            self.assertEqual([d["code"] for d in self.diagnostics(name)], ["shared-race"])
            self.send("textDocument/didClose", {"textDocument": {"uri": self.uri(name)}})
            self.assertEqual(self.diagnostics(name), [])

    def test_an_edit_cancels_the_analysis_and_the_questions_on_the_old_text(self):
        analysis = self.hang()
        place = {"textDocument": {"uri": self.uri("a.cu")}, "position": {"line": 1, "character": 17}}
        self.send("textDocument/hover", place, id=2)
        self.change("a.cu", 2, CLEAN)
        self.assertEqual(self.receive(), {"jsonrpc": "2.0", "id": 2, "result": None})
        self.assertEqual(self.receive()["params"], {"uri": self.uri("a.cu"), "version": 2, "diagnostics": []})
        self.assertFalse(Path(f"/proc/{analysis}").exists())

    def test_a_crash_costs_one_analysis(self):
        os.kill(self.hang(), signal.SIGKILL)
        self.assertIn("not checked: the analysis crashed", self.diagnostics("a.cu")[0]["message"])
        self.change("a.cu", 2, RACY)
        self.assertEqual(self.diagnostics("a.cu")[0]["code"], "shared-race")

    def test_what_was_not_checked_says_so(self):
        self.open("a.cu", RACY.replace("256", "missing"))
        self.assertTrue(any("'flip' was not checked" in d["message"] for d in self.diagnostics("a.cu")))
        self.write(".smemlint.yaml", "version: 1\nstrcit: true")
        self.send("textDocument/didSave", {"textDocument": {"uri": self.uri(".smemlint.yaml")}})
        self.assertIn("did you mean 'strict'", self.diagnostics("a.cu")[0]["message"])

    def test_an_unsaved_header_counts_for_its_includers(self):
        self.write("tuning.h", "constexpr int kThreads = 256;")
        self.open("a.cu", self.write("a.cu", SIZED).read_text())
        self.assertEqual(self.diagnostics("a.cu"), [])
        self.open("tuning.h", "constexpr int kThreads = 512;")
        shown = {
            params["uri"]: params["diagnostics"] for params in (self.receive()["params"], self.receive()["params"])
        }
        self.assertEqual(shown[self.uri("a.cu")][0]["code"], "shared-out-of-bounds")
        self.assertRegex(shown[self.uri("tuning.h")][0]["message"], r"^in a\.cu:4: ")

    def test_bad_messages_do_no_harm_and_it_ends_as_the_protocol_says(self):
        self.send("textDocument/didOpen", {"textDocument": 7})
        self.send("textDocument/hover", {}, id=2)
        self.assertIn("error", self.receive())
        self.send("shutdown", None, id=3)
        self.assertIsNone(self.receive()["result"])
        self.send("exit", None)
        self.assertEqual(self.server.wait(), 0)
