"""MkDocs hooks. The site mirrors the repository's layout, so the same links work in both."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
LINK_TARGET = re.compile(r"(?<=\]\()[\w./-]+(?=[#)])")
# GitHub needs a bar escaped in a table's code, where MkDocs would show the backslash.
ESCAPED_BAR = re.compile(r"\\\|(?=.*`.* \|$)", re.MULTILINE)
LANGUAGES = {".hpp": "cpp", ".inl": "cpp", ".cpp": "cpp", ".py": "python", ".sh": "bash", ".json": "json"}


def manual_pages() -> list[Path]:
    """The README, the pages in the order of its table of contents, and then those that it leaves out."""
    pages = [README, *sorted(ROOT.glob("docs/*.md")), ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
    contents = README.read_text(encoding="utf-8").partition("\n## Manual\n")[2]
    listed = [ROOT / target for target in LINK_TARGET.findall(contents) if ROOT / target in pages]
    return list(dict.fromkeys([README, *listed, *pages]))


def is_asset(path: Path) -> bool:
    return path.suffix == ".svg" or (path.is_file() and b"\0" in path.read_bytes())


def uri_of(path: Path) -> str:
    """A source file or a folder becomes a page of its own."""
    suffix = "" if path.suffix == ".md" or is_asset(path) else ".md"
    return path.relative_to(ROOT).as_posix() + suffix


def markdown_of(path: Path) -> str:
    if path.suffix == ".md":
        return ESCAPED_BAR.sub("|", path.read_text(encoding="utf-8"))
    heading = f"---\nsearch: {{exclude: true}}\n---\n# `{path.relative_to(ROOT)}`\n\n"
    if path.is_dir():
        return heading + "".join(f"- [`{child.name}`]({path.name}/{child.name})\n" for child in sorted(path.iterdir()))
    return f"{heading}`````{LANGUAGES.get(path.suffix, 'text')}\n{path.read_text(encoding='utf-8')}\n`````\n"


def add_with_linked_files(path: Path, files: Files, config: MkDocsConfig) -> None:
    if files.get_file_from_path(uri_of(path)):
        return
    file = File.generated(config, uri_of(path), content="", inclusion=InclusionLevel.NOT_IN_NAV)
    files.append(file)

    def follow(link: re.Match[str]) -> str:
        target = (path.parent / link[0]).resolve()
        if not target.exists():
            return link[0]  # MkDocs reports it, unless it is code that only looks like a link
        add_with_linked_files(target, files, config)
        return "../" * uri_of(path).count("/") + uri_of(target)

    if is_asset(path):
        file.content_bytes = path.read_bytes()
    else:
        file.content_string = LINK_TARGET.sub(follow, markdown_of(path))


def write_reference(folder: Path) -> Path:
    """Runs Doxygen, and returns its tag file, which lists every name."""
    tags = folder / "llas.tag"
    overrides = f'\nHTML_OUTPUT = "{folder}"\nGENERATE_TAGFILE = "{tags}"\nLAYOUT_FILE = docs/site/doxygen-layout.xml\n'
    settings = (ROOT / "Doxyfile").read_text(encoding="utf-8") + overrides
    subprocess.run(["doxygen", "-"], input=settings, encoding="utf-8", cwd=ROOT, check=True)
    return tags


def public_names(tags: Path) -> Iterator[tuple[str, str]]:
    """Each qualified name, with its address in the reference."""
    for scope in ElementTree.parse(tags).iter("compound"):
        if scope.get("kind") == "file":
            continue
        name = scope.findtext("name", "")
        yield name, scope.findtext("filename", "")
        for member in scope.iter("member"):
            yield f"{name}::{member.findtext('name')}", f"{member.findtext('anchorfile')}#{member.findtext('anchor')}"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    site = Files(file for file in files if file.src_dir != config.docs_dir)  # the theme's files
    for page in manual_pages():
        add_with_linked_files(page, site, config)
    first, *others = map(uri_of, manual_pages())
    config.nav = [{"Overview": first}, *others, {"Reference": "reference/namespaces.html"}]
    return site


def add_reference(config: MkDocsConfig) -> None:
    site = Path(config.site_dir)
    addresses = dict(public_names(write_reference(site / "reference")))  # one for all overloads
    index_file = site / "search/search_index.json"
    index = json.loads(index_file.read_text(encoding="utf-8"))
    # The low boost keeps the many names from crowding out the manual.
    index["docs"] += [
        {"title": name, "location": f"reference/{address}", "text": "", "boost": 0.01}
        for name, address in addresses.items()
    ]
    index_file.write_text(json.dumps(index), encoding="utf-8")


on_post_build = event_priority(-100)(add_reference)  # after the search plugin has written its index
