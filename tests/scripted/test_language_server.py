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


class LanguageServer(InFolder):
    def setUp(self):
        super().setUp()
        self.server = subprocess.Popen(
            ["smemlint", "--lsp"], cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.enterContext(self.server)
        self.addCleanup(self.server.kill)
        self.send("initialize", {"capabilities": {}}, id=1)
        self.assertTrue(self.receive()["result"]["capabilities"]["hoverProvider"])

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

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
