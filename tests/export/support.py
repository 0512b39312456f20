"""Exports plugins for the tests."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any


class ExportTestCase(unittest.TestCase):
    """Runs programs in a temporary directory, which is also `HOME`."""

    def setUp(self) -> None:
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.plugin = self.directory / "plugin"

    def write_file(self, relative_path: str, text: str) -> None:
        path = self.directory / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run_program(
        self, program: str | Path, *arguments: str | Path, exit_code: int = 0
    ) -> subprocess.CompletedProcess[str]:
        """Run `program`, which is absolute or relative to the build directory."""
        result = subprocess.run(
            [Path(os.environ["PROGRAM_DIRECTORY"], program), *arguments],
            cwd=self.directory,
            env=os.environ | {"HOME": str(self.directory)},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, exit_code, result.stdout + result.stderr)
        return result

    def read_manifest(self, name: str) -> Any:
        return json.loads((self.plugin / name).read_text())
