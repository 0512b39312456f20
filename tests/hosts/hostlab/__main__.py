"""Run an MCP host against a mock model in isolation, and print the traffic as JSON."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from .adapters import ADAPTERS
from .installation import get_executable_path, install_host
from .isolation import run_in_namespaces
from .steps import run_steps


class AppendStep(argparse.Action):
    """Appends `(option, value)` to `steps`, which preserves the order of different options."""

    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None
    ) -> None:
        namespace.steps = [*namespace.steps, (self.dest, values)]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="hostlab", description=__doc__)
    parser.set_defaults(steps=[])
    add_option = parser.add_argument
    add_option("host", choices=ADAPTERS)
    add_option("--install", action="store_true", help="install the pinned version, and exit")
    add_option("--server-command", default="", help="stdio server command line; use absolute paths")
    add_option("--server-name", default="team")
    add_option(
        "--overlay",
        type=Path,
        help="directory whose home/ and project/ are copied to the scratch directory",
    )
    add_option(
        "--interactive", action="store_true", help="run all steps in one TUI session under tmux"
    )
    add_option("--timeout", type=float, default=60, help="seconds per step")
    add_option(
        "--stable-seconds",
        type=float,
        default=2,
        help="seconds without a change that end a TUI step",
    )
    add_option("--raw", action="store_true", help="include the model request bodies")
    add_step = parser.add_argument_group("steps, repeatable and run in order").add_argument
    add_step("--input", action=AppendStep, help="submit user input")
    add_step("--text", action=AppendStep, help="insert text in the TUI without submitting it")
    add_step("--keys", action=AppendStep, help="send space-separated tmux key names to the TUI")
    add_step("--shell", action=AppendStep, help="run a shell command in the host's environment")
    add_step("--plugin", action=AppendStep, help="install the plugin at this absolute path")
    add_step(
        "--tool-call",
        action=AppendStep,
        nargs=2,
        metavar=("PATTERN", "JSON"),
        help="queue a model reply",
    )
    add_option("--scratch-directory", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.interactive and any(kind in ("text", "keys") for kind, _ in options.steps):
        parser.error("--text and --keys require --interactive")
    return options


def main() -> int:
    options = parse_options()
    if options.scratch_directory:
        print(json.dumps(run_steps(options), indent=2))
        return 0
    adapter_class = ADAPTERS[options.host]
    if options.install:
        install_host(adapter_class)
        return 0
    executable_path = get_executable_path(adapter_class)
    if not executable_path.exists():
        sys.exit(f"{executable_path} does not exist; run `hostlab {options.host} --install`")
    programs = ["tmux"] if options.interactive else []
    return run_in_namespaces(sys.argv[1:], executable_path, programs)


if __name__ == "__main__":
    sys.exit(main())
