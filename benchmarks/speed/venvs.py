"""A venv for each contestant, under .cache/speed, with bytecode compiled."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOME = ROOT / ".cache" / "speed"
OURS = "ours"
FIRST_RELEASE = "first-release"
PACKAGES = {
    FIRST_RELEASE: [f"git+{ROOT.as_uri()}@84febdc"],
    "bare": ["aiohttp", "openai[aiohttp]"],
    "pydantic-evals": ["pydantic-evals", "openai[aiohttp]"],
    "deepeval": ["deepeval", "openai[aiohttp]"],
    "inspect-ai": ["inspect-ai", "openai[aiohttp]"],
}


def python(name: str) -> Path:
    return HOME / name / "bin" / "python"


def build(name: str) -> None:
    if name == OURS:
        # A plain install, made anew each time so that it is the checkout as it stands.
        _install(name, ["--reinstall-package=pytest-chp", str(ROOT)])
        return
    stamp, wanted = HOME / name / "installed.txt", "\n".join(PACKAGES[name])
    if not stamp.exists() or stamp.read_text() != wanted:
        _install(name, PACKAGES[name])
        stamp.write_text(wanted)


def _install(name: str, arguments: list[str]) -> None:
    print(f"Installing {name}", file=sys.stderr)
    uv = _uv()
    if not python(name).exists():
        subprocess.run([uv, "venv", "-q", "--python", sys.executable, HOME / name], check=True)
    options = ["-q", "--system-certs", "--compile-bytecode", "--python", python(name)]
    subprocess.run([uv, "pip", "install", *options, *arguments], check=True)


def _uv() -> Path:
    uv = python("uv").with_name("uv")
    if not uv.exists():
        subprocess.run([sys.executable, "-m", "venv", HOME / "uv"], check=True)
        subprocess.run([python("uv"), "-m", "pip", "install", "-q", "uv==0.14.*"], check=True)
    return uv
