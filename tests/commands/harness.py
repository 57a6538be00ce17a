"""Runs the built program in a scratch folder."""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["SWSIM_BUILD"])
SOURCE = Path(os.environ["SWSIM_SOURCE"])
SWSIM = str(BUILD / "swsim")
FAULTY = BUILD / "tests" / "faulty.so"


def set_options(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        return name

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def run_program(self, *command, status=0, **options):
        done = subprocess.run([str(word) for word in command], cwd=self.folder, encoding="utf-8",
                              capture_output=True, check=False, **options)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def swsim(self, *arguments, **options):
        return self.run_program(SWSIM, *arguments, **options)

    def report(self, *arguments, command="run"):
        return json.loads(self.swsim(command, "--json", *arguments).stdout)

    def rows(self, folder="out"):
        with open(self.folder / folder / "results.csv", encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))
