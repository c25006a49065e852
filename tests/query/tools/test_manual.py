"""The manual stays true: its examples run, its links resolve, and it lists what users can name."""

import configparser
import re
import subprocess

import pytest

from manual_support import ROOT, blocks, examples, prose, read, run_example

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]

#: test_shards.py runs those of cluster.md, which need three servers.
WITH_EXAMPLES = [page for page in PAGES if blocks(page, "sql") and page != "docs/cluster.md"]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def quoted(page):
    return set(re.findall(r"`([^`]+)`", prose(page)))


def source(*patterns):
    return "".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))


@pytest.fixture(scope="module")
def as_in_readme(new_module_cluster):
    """A server with the README's settings, and the database "readme", where its examples ran."""
    parser = configparser.ConfigParser(inline_comment_prefixes="#")
    parser.read_string("\n".join(["[server]", *blocks("README.md", "ini")]))
    settings = {name: value.strip("'") for name, value in parser["server"].items()}
    assert settings["jit_provider"] == "specjit"
    defaults = {"specjit.mode": "adaptive", "specjit.optimize": "adaptive"}
    cluster = new_module_cluster(settings | defaults)
    del cluster.settings["jit_above_cost"]
    cluster.reload({})
    cluster.psql("--command=create database readme")
    for example in examples("README.md"):
        run_example(cluster, example._replace(output=""), "--dbname=readme")
    return cluster


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_examples(as_in_readme, page):
    """Those in docs/ may use what the README's have made."""
    template = "template1" if page == "README.md" else "readme"
    as_in_readme.psql("--command=select specjit.reset_cache()")
    as_in_readme.psql("--command=drop database if exists page")
    as_in_readme.psql(f"--command=create database page template {template}")
    for example in examples(page):
        run_example(as_in_readme, example, "--dbname=page")


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("page", PAGES)
def test_named_source_files_exist(page):
    for name in quoted(page):
        if re.fullmatch(r"[\w/]+/\w+\.(c|h|cpp|def|py)", name):
            assert (ROOT / name).exists() or (ROOT / "jit_plugin" / name).exists(), name


def test_settings_are_listed_with_their_defaults(as_in_readme):
    with as_in_readme.connect() as session:
        defined = session.rows("""
            select name, current_setting(name),
                   case context when 'user' then 'any user' when 'sighup' then 'file, on reload' end
            from pg_settings where name like 'specjit.%'
        """)
    listed = re.findall(
        r"^\| `(specjit\.\w+)` \| `(\w+)` \| (.*?) \|", read("docs/settings.md"), re.M
    )
    assert set(listed) == set(defined) != set()


def test_functions_and_their_columns_are_listed(db):
    functions = "pg_proc where pronamespace = 'specjit'::regnamespace"
    for (name,) in db.rows(f"select proname from {functions}"):
        assert f"### specjit.{name}" in read("docs/settings.md")
    columns = db.rows(f"select unnest(proargnames) from {functions} and proname <> 'ir'")
    assert {name for (name,) in columns} <= quoted("docs/settings.md")


def test_sites_and_kinds_are_listed():
    sites = re.findall(r'(?:_site|\.site) = \{?"(.*?)"', source("jit_plugin/**/*.c"))
    kinds = re.findall(r'WORD\(KIND_\w+, "(\w+)"', read("ir_templates/immediates.def"))
    assert sites and kinds
    assert {*sites, *kinds} <= quoted("docs/settings.md")


def test_the_compilers_options_are_listed(installation):
    usage = subprocess.check_output([installation.compiler, "--help"], text=True)
    options = re.findall(r"^  (--?[\w-]+)", usage.partition("specjit-compile options:")[2], re.M)
    assert set() < set(options) <= {re.split("[= ]", name)[0] for name in quoted("docs/spec.md")}
