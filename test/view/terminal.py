"""Runs statreg top in a tmux server of its own, whose socket is in the scratch folder."""

import os
import shlex
import subprocess
import time
from pathlib import Path

from command import PATIENCE, STATREG, CommandTest, rows

SCRIPT = """
trap : INT
stty -g >modes-before
echo text from before
{before} sh -c 'echo $$ >pid; exec "$@" 2>messages' sh {command}
echo $? >status
stty -g >modes-after
echo top has ended
read -r line
"""


class TopTest(CommandTest):
    def tmux(self, *arguments):
        return subprocess.check_output(
            ["tmux", "-S", "socket", "-u", "-f", os.devnull, *arguments], encoding="utf-8",
            env={**os.environ, "LC_ALL": "C.UTF-8", "SHELL": "/bin/sh"}, timeout=PATIENCE)

    def top(self, *arguments, width=120, height=24, before=""):
        command = shlex.join([STATREG, "top", *arguments])
        self.tmux("new-session", "-d", f"-x{width}", f"-y{height}",
                  SCRIPT.format(before=before, command=command))
        self.addCleanup(self.tmux, "kill-server")
        self.addCleanup(self.quit)

    def quit(self):
        """A sanitizer's finding would show in the status and in the messages."""
        if not Path("status").exists():
            self.press("q")
            self.assertEqual(self.ending(), (0, ""))

    def ending(self):
        self.see("top has ended")
        return int(Path("status").read_text()), Path("messages").read_text()

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def until(self, holds, what="a condition"):
        """Returns the first screen of which it holds."""
        deadline = time.monotonic() + PATIENCE
        while not holds(screen := self.tmux("capture-pane", "-p")):
            self.assertLess(time.monotonic(), deadline, f"no {what} in\n{screen}")
            time.sleep(0.01)
        return screen

    def see(self, *texts):
        """Runs of spaces count as one."""
        return self.until(
            lambda screen: all(text in "\n".join(rows(screen)) for text in texts), texts)

    def see_windows(self, latest, whole):
        """In the shortest window, which is the one that is chosen, and in the whole run."""
        self.see("[1s]", *latest)
        self.press("W")
        screen = self.see("[all]", *whole)
        self.press("w")
        return screen

    def see_names(self, *names):
        return self.until(lambda screen: names == tuple(
            line.split()[0] for line in screen.splitlines()[3:-1] if line), names)
