"""Installs the pinned version of a host from npm."""

import json
import os
import subprocess
from pathlib import Path

from .adapters import HostAdapter


def get_install_directory(adapter_class: type[HostAdapter]) -> Path:
    """Return the npm prefix of a host. Each version has its own."""
    default_directory = Path.home() / ".cache/mcp-prompts/hosts"
    root_directory = Path(os.environ.get("HOSTLAB_INSTALL_DIRECTORY") or default_directory)
    return root_directory.resolve() / f"{adapter_class.executable_name}-{adapter_class.version}"


def get_executable_path(adapter_class: type[HostAdapter]) -> Path:
    """Return the symbolic link that `install_host` creates as its last step."""
    return get_install_directory(adapter_class) / adapter_class.executable_name


def install_host(adapter_class: type[HostAdapter]) -> None:
    """Install the host unless it is installed already."""
    executable_path = get_executable_path(adapter_class)
    if executable_path.exists():
        return
    package_name = adapter_class.package_name
    manifest = {
        "private": True,
        "dependencies": {package_name: adapter_class.version},
        "allowScripts": {package_name: True},
    }
    directory = get_install_directory(adapter_class)
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "package.json").write_text(json.dumps(manifest))
    # Run only the install script of the host package, which links its native executable. The
    # scripts of its dependencies download or compile optional add-ons.
    for arguments in (["install", "--ignore-scripts"], ["rebuild", package_name]):
        command = ["npm", *arguments, "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(command, cwd=directory, check=True)
    executable_path.unlink(missing_ok=True)
    executable_path.symlink_to(Path("node_modules/.bin", adapter_class.executable_name))
