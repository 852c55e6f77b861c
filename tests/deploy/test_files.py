"""Static checks of what is in deploy/, each by the tool that will read it."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bot.host.client import FINISH_WITHIN
from tests.bot.process.launcher import ALLOCATOR

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
UNIT = (DEPLOY / "fracas.service").read_text()
DAY, LOGINS_A_DAY = 86_400, 1000


def tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def unit_value(name):
    return re.search(rf"^{name}=(.*)$", UNIT, re.MULTILINE)[1]


def test_the_scripts_pass_shellcheck():
    checked = run(tool("shellcheck"), "install.sh", "fracas", "entrypoint.sh", cwd=DEPLOY)
    assert checked.returncode == 0, checked.stdout


def test_systemd_understands_every_line_of_the_unit(tmp_path):
    unit = tmp_path / "fracas.service"
    unit.write_text(UNIT.replace("/opt/fracas/current/bin/fracas", "/bin/true"))
    verified = run(tool("systemd-analyze"), "verify", unit)
    assert verified.returncode == 0, verified.stderr
    assert "fracas.service" not in verified.stderr


def test_systemd_rates_the_unit_as_hardened():
    arguments = "security", "--offline=true", "--threshold=20", DEPLOY / "fracas.service"
    rated = run(tool("systemd-analyze"), *arguments)
    assert rated.returncode == 0, rated.stdout + rated.stderr


def test_the_unit_waits_long_enough_to_restart_and_to_stop():
    assert DAY / int(unit_value("RestartSec")) < LOGINS_A_DAY
    assert int(unit_value("TimeoutStopSec")) > FINISH_WITHIN


def test_the_command_runs_as_the_service_does():
    wrapper = (DEPLOY / "fracas").read_text()
    for name in ("Environment", "EnvironmentFile", "WorkingDirectory"):
        assert unit_value(name) in wrapper
    assert f"--reuid={unit_value('User')}" in wrapper


def test_the_unit_and_the_image_set_the_allocator_alike():
    assert f"ENV GLIBC_TUNABLES={ALLOCATOR}\n" in (DEPLOY / "Dockerfile").read_text()


def test_compose_reads_its_file_and_the_template(tmp_path):
    compose = [shutil.which("docker-compose")]
    if not compose[0] and run(*(compose := [tool("docker"), "compose"]), "version").returncode:
        pytest.skip("Docker Compose is not installed")
    folder = shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=shutil.ignore_patterns(".env"))
    shutil.copy(folder / "fracas.env", folder / ".env")
    read = run(*compose, "config", "--format=json", cwd=folder)
    assert read.returncode == 0, read.stderr
    bot = json.loads(read.stdout)["services"]["bot"]
    assert Path(bot["build"]["context"], bot["build"]["dockerfile"]).is_file()
    assert bot["environment"] == {"DISCORD_TOKEN": ""}


def test_the_image_is_given_exactly_what_it_copies():
    copies = re.findall(
        r"^COPY (?!--from)(.*) \S+$", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE
    )
    copied = set(" ".join(copies).split())
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert all((ROOT / name).exists() for name in copied)


@pytest.mark.skipif(sys.platform != "linux", reason="the container is Linux")
def test_the_container_keeps_starts_two_minutes_apart(tmp_path):
    for name in ("fracas", "sleep"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "{name} $*"')
        (tmp_path / name).chmod(0o755)

    def start(command):
        path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        return run("sh", DEPLOY / "entrypoint.sh", command, cwd=tmp_path, env=path).stdout

    assert start("run") == "fracas run\n"
    assert start("backup") == "fracas backup\n"
    assert DAY / int(re.search(r"sleep (\d+)\nfracas run", start("run"))[1]) < LOGINS_A_DAY
    os.utime(tmp_path / ".started", (0, time.time() - 121))
    assert start("run") == "fracas run\n"
