"""Tests the page of `orrery replay --html` in headless Chromium, which is driven through a pipe."""

import json
import os
import select
import shutil
import subprocess
import tempfile
import unittest

from cli_test import PATIENCE_SECONDS, ProgramTest
from replay_test import WRONG_QUERY

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--remote-debugging-pipe", "--window-size=1440,900"]

MARKUP = "</script><!--<script><img src=x onerror=alert(1)>\"&amp;\u2028{{data}}"
HOSTILE = f"""\
statement ok
CREATE TABLE "</title><img src=x>" (k text PRIMARY KEY)

statement error
SELECT 'caf\udce9'

query T
SELECT '{MARKUP}' FROM "</title><img src=x>" WHERE k <> '{MARKUP}'
----
</pre><img src=y>
"""
LONG = WRONG_QUERY.replace("2 2\n", "2 1\n") + "\nstatement ok\nUPDATE t SET g = g + 1\n" * 330


class Browser:
    def __init__(self, profile):
        commands, self.commands = os.pipe()
        self.answers, answers = os.pipe()
        words = [shutil.which("chromium") or "chromium", *FLAGS, f"--user-data-dir={profile}",
                 *(["--no-sandbox"] if os.geteuid() == 0 else []), "about:blank"]
        self.process = subprocess.Popen(["sh", "-c", 'exec "$@" 3<&0 4>&1 0<&- 1>&2', "sh", *words],
                                        stdin=commands, stdout=answers, stderr=subprocess.DEVNULL)
        os.close(commands)
        os.close(answers)
        self.pending, self.count, self.notices, self.session = b"", 0, [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.pending:
            assert select.select([self.answers], [], [], PATIENCE_SECONDS)[0], "Chromium is silent"
            more = os.read(self.answers, 1 << 20)
            assert more, "Chromium has ended"
            self.pending += more
        message, _, self.pending = self.pending.partition(b"\0")
        self.notices.append(json.loads(message))
        return self.notices[-1]

    def call(self, method, **parameters):
        self.count += 1
        command = {"id": self.count, "method": method, "params": parameters, **self.session}
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.count:
            pass
        return answer["result"]

    def open(self, path):
        self.notices = []
        self.call("Page.navigate", url=path.as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()

    def heard(self, method):
        return [notice["params"] for notice in self.notices if notice.get("method") == method]

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key)

    def mouse(self, action, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=action, x=x, y=y, button="left", clickCount=1,
                  **more)

    def close(self):
        os.close(self.commands)  # at which it quits
        self.process.wait(PATIENCE_SECONDS)
        os.close(self.answers)


class Page(ProgramTest):
    @classmethod
    def setUpClass(cls):
        profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.browser = Browser(cls.enterClassContext(profile))
        cls.addClassCleanup(cls.browser.close)

    def show(self, text, *options, status=1, name="a.test"):
        self.write(name, text)
        result = self.orrery("replay", name, "--html", "a.html", *options, status=status)
        self.browser.open(self.directory / "a.html")
        return result.stdout

    def tearDown(self):
        for trouble in "Runtime.exceptionThrown", "Log.entryAdded", "Page.javascriptDialogOpening":
            self.assertEqual(self.browser.heard(trouble), [])
        self.assertEqual(len(self.browser.heard("Network.requestWillBeSent")), 1)

    def text_of(self, selector):
        return self.browser.value(f"document.querySelector('{selector}').textContent")

    def place_of_selected(self):
        return self.browser.value("redraw(), [toPixel(view.selected.x), "
                                  "heightOf(view.selected) + lanes.getBoundingClientRect().top]")

    # REPLAY-14
    def test_it_opens_at_the_failure(self):
        account = self.show(WRONG_QUERY)
        value = self.browser.value
        self.assertEqual(self.text_of("#account"), account)
        self.assertIn(f"what led to #{value('view.selected.id')}", account)
        self.assertIn("record-finished", self.text_of("#event strong"))
        self.assertIn("p2 on n2: 1 row\nscan t@t_pkey", self.text_of("#plan"))
        self.assertGreater(value("document.querySelectorAll('#plan .remote').length"), 1)
        x, y = self.place_of_selected()
        self.assertEqual(value(f"lanes.getContext('2d').getImageData({x}, {y} - "
                               "lanes.getBoundingClientRect().top, 1, 1).data[3]"), 255)
        self.assertIn("default-src 'none'; script-src 'sha256-", self.read("a.html"))

    # REPLAY-15
    def test_sql_and_data_stay_text(self):
        self.show(HOSTILE, name="<img src=z>.test")
        self.assertIn(MARKUP, self.text_of("#account"))
        self.assertIn(MARKUP, self.text_of("#event"))
        self.assertIn("</title><img src=x>", self.text_of("#plan"))
        self.assertEqual(self.browser.value("document.title"), "<img src=z>.test")
        self.browser.value("select(search('caf')[0])")
        self.assertIn("caf\\xe9", self.text_of("#event"))
        self.assertEqual(self.browser.value("document.querySelectorAll('img, script').length"), 2)

    # REPLAY-16
    def test_a_long_run(self):
        self.show(LONG, status=0)
        value = self.browser.value
        self.assertGreater(value("events.length"), 100_000)
        self.assertLess(value("document.querySelectorAll('*').length"), 2000)
        self.assertEqual(value("eventsBetween(view.left, view.left + view.span).length"),
                         value("view.shown.length"))
        self.assertLess(value("let marks = 0; forEachMark(view.shown, () => marks++); marks"),
                        value("view.width * EVENT_ROWS * data.run.nodeCount"))

    def test_no_events(self):
        self.show(WRONG_QUERY, "--kind", "disk-wiped")
        self.browser.press("ArrowRight", "ArrowUp", "ArrowDown", "+", "0", "s", "f", "n")
        self.assertIn("the page holds 0", self.text_of("#extent"))

    # REPLAY-17
    def test_keys_and_mouse(self):
        self.show(WRONG_QUERY)
        browser, value = self.browser, self.browser.value
        failing, cause, span = value("[view.selected.id, view.selected.row[CAUSE], view.span]")
        x, y = self.place_of_selected()
        browser.press("ArrowUp")
        self.assertEqual(value("view.selected.id"), cause)
        browser.mouse("mousePressed", x, y)
        browser.mouse("mouseReleased", x, y)
        self.assertEqual(value("view.selected.id"), failing)

        browser.mouse("mousePressed", 600, y)
        browser.mouse("mouseMoved", 500, y, buttons=1)
        browser.mouse("mouseReleased", 500, y)
        self.assertAlmostEqual(self.place_of_selected()[0], x - 100, places=3)
        browser.press("+")
        self.assertLess(value("view.span"), span)
        paper = "getComputedStyle(document.body).backgroundColor"
        light = value(paper)
        browser.press("t")
        self.assertNotEqual(value(paper), light)

        browser.press("/")
        browser.call("Input.insertText", text="N3 flow-started")
        browser.press("Enter")
        self.assertRegex(self.text_of("#event strong"), "n3 flow-started")
        value("document.querySelector('#layers [name=network]').click()")
        self.assertEqual(value("view.shown.filter((e) => e.kind.layer == 'network').length"), 0)
        value("document.querySelector('#account a').click()")
        self.assertIn("record-started", self.text_of("#event strong"))


if __name__ == "__main__":
    unittest.main()
