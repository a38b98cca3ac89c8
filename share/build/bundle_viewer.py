#!/usr/bin/env python3
"""Usage: bundle_viewer.py DIRECTORY

Prints the viewer as two C strings, the page before and after its data. Browsers load no modules
from file://, so each module becomes a function, in an order in which imports come first.
"""
import base64
import hashlib
import re
import sys
from pathlib import Path
from typing import Dict, Match, Tuple

DATA_MARK = "<!-- data -->\n"
LINK = re.compile(r'^(import|export) (\{[^}]*\}|\* as \w+) from "(\.[^"]+)";$', re.M)
DECLARATION = re.compile(r"^export ((?:const|class|function) (\w+))", re.M)


def add_module(root: Path, path: Path, done: Dict[str, str], importers: Tuple[str, ...]) -> str:
    """Adds the module to done, after those that it imports, and returns its name."""
    name = path.resolve().relative_to(root).as_posix()
    if name in importers:
        sys.exit("import cycle: " + " -> ".join(importers + (name,)))
    if name in done:
        return name
    source = path.read_text(encoding="utf-8")
    exports = [match.group(2) for match in DECLARATION.finditer(source)]

    def link(match: Match[str]) -> str:
        verb, names, target = match.groups()
        module = f'modules["{add_module(root, path.parent / target, done, importers + (name,))}"]'
        if verb == "export":
            exports.extend(f"{word}: {module}.{word}" for word in re.findall(r"\w+", names))
            return ""
        pattern = names.replace("* as ", "").replace(" as ", ": ")
        return f"const {pattern} = {module};"

    body = DECLARATION.sub(r"\1", LINK.sub(link, source))
    stray = re.search(r"^(?:import|export)\b.*|(?i:</script|<!--)", body, re.M)
    if stray:
        sys.exit(f"{path}: cannot bundle: {stray.group()}")
    body += f"return {{ {', '.join(exports)} }};\n"
    done[name] = f'modules["{name}"] = (() => {{\n{body}}})();\n'
    return name


def policy_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def make_page(root: Path) -> str:
    modules: Dict[str, str] = {}
    add_module(root, root / "main.js", modules, ())
    script = "\nconst modules = {};\n" + "".join(modules.values())
    sheets = sorted(root.glob("*.css")) + sorted(root.glob("views/*.css"))
    style = "".join(sheet.read_text(encoding="utf-8") for sheet in sheets)
    parts = {"SCRIPT": script, "SCRIPT_HASH": policy_hash(script),
             "STYLE": style, "STYLE_HASH": policy_hash(style)}
    template = (root / "page.html").read_text(encoding="utf-8")
    return re.sub(r"@([A-Z_]+)@", lambda match: parts[match.group(1)], template)


def c_string(name: str, text: str) -> str:
    def spell(byte: int) -> str:
        return chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"

    lines = ("".join(map(spell, line)) for line in text.encode().splitlines(keepends=True))
    return f"static const char {name}[] =\n" + "".join(f'    "{line}"\n' for line in lines) + ";\n"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    head, tail = make_page(Path(sys.argv[1]).resolve()).split(DATA_MARK)
    sys.stdout.write(c_string("viewer_head", head) + c_string("viewer_tail", tail))


if __name__ == "__main__":
    main()
