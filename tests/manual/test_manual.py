"""Holds the manual to the product: its code compiles, its links resolve, and it has every name and option."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE_DIR = Path(os.environ["SOURCE_DIR"]).resolve()
INCLUDE = SOURCE_DIR / "runtime/include"
PAGES = {
    path: path.read_text()
    for pattern in ("*.md", "doc/*.md", "examples/*/*.md")
    for path in SOURCE_DIR.glob(pattern)
}
MANUAL = "\n".join(text for path, text in PAGES.items() if path.name != "CHANGELOG.md")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
DEFINITION = re.compile(r"#|WHIM_[A-Z]|(typedef|static|enum|struct|class) |int main")
NAME = r"\b(?:whim|WHIM)_\w+"


def text_of(*patterns):
    return "\n".join(path.read_text() for pattern in patterns for path in SOURCE_DIR.glob(pattern))


def blocks(language):
    """Yields each one's page, first line and code. test_tutorial.py builds the tutorial's, and runs them."""
    for path, text in PAGES.items():
        for block in BLOCK.finditer(text):
            if block[1] == language and path.name != "tutorial.md":
                yield path, text.count("\n", 0, block.start(2)) + 1, block[2]


def source_for(path, line, code):
    """Paragraphs of statements go into a function. A block without an #include gets context.h."""
    definitions = [] if "#include" in code else ['#include "context.h"']
    statements = []
    for paragraph in re.split(r"\n\n(?=\S)", code):
        (definitions if DEFINITION.match(paragraph) else statements).append(
            f'#line {line} "{path}"\n{paragraph}'
        )
        line += paragraph.count("\n") + 2
    return "\n".join([*definitions, "void excerpt(void) {", *statements, "}\n"])


def anchors_of(text):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(text):
    prose = re.sub(r"`.*?`", "", BLOCK.sub("", text))
    return re.findall(r'(?:\]\(|src=")(?!https?:)([^#)"]*)#?([^)"]*)', prose)


def helps_of(*command):
    """A program's --help, and that of each tool that it lists."""
    text = subprocess.check_output([*command, "--help"], text=True)
    tools = re.findall(r"^  ([a-z]+)  ", text.partition("its own --help")[2], re.MULTILINE)
    return text + "".join(helps_of(*command, tool) for tool in tools)


class Manual(unittest.TestCase):
    def check_syntax(self, compiler, language):
        with tempfile.TemporaryDirectory() as folder:
            files = []
            for number, block in enumerate(blocks(language)):
                files.append(Path(folder, f"{number}.{language}"))
                files[-1].write_text(source_for(*block))
            # An excerpt need not use all that it defines.
            flags = ["-fsyntax-only", "-Wall", "-Wextra", "-Wno-unused", "-Werror"]
            paths = [f"-I{INCLUDE}", f"-I{Path(__file__).parent}"]
            result = subprocess.run([*compiler, *flags, *paths, *files], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_the_c_compiles(self):
        self.check_syntax([*shlex.split(os.environ["TEST_CC"]), "-std=c11"], "c")

    @unittest.skipUnless(shutil.which("c++"), "no C++ compiler")
    def test_the_cpp_compiles(self):
        self.check_syntax(["c++", "-std=c++20"], "cpp")

    def test_the_cuda_is_quoted_from_files_that_the_build_compiles(self):
        compiled = {line.strip() for line in text_of("examples/**/*.cu", "tests/gpu/*.cu").splitlines()}
        quoted = {line.strip() for *_, code in blocks("cuda") for line in code.splitlines()}
        self.assertTrue(quoted)
        self.assertEqual(quoted - compiled - {"..."}, set())

    def test_links_resolve(self):
        for path, text in PAGES.items():
            for name, anchor in links_of(text):
                with self.subTest(page=path.name, link=f"{name}#{anchor}"):
                    target = (path.parent / name).resolve() if name else path
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(PAGES[target]))

    def test_the_readme_lists_every_page(self):
        listed = {SOURCE_DIR / name for name, _ in links_of(PAGES[SOURCE_DIR / "README.md"])}
        self.assertEqual(set(SOURCE_DIR.glob("doc/*.md")) - listed, set())

    def test_the_index_has_every_public_name(self):
        headers = re.sub(r"/\*.*?\*/", "", text_of("runtime/include/whimbrel/*"), flags=re.DOTALL)
        macros = re.findall(r"^#define (\w+)(.*)", headers.replace("\\\n", ""), re.MULTILINE)
        declarations = re.findall(r"^(?:WHIM_\w*API|static|template) [^(;]*", headers, re.MULTILINE)
        names = set(re.findall(NAME, " ".join([*declarations, *(name for name, _ in macros)])))
        # Whatever a definition in the headers is made of may be there only for that.
        parts = [*(body for _, body in macros), *re.findall(r"^(?: .*|WHIM_\w*API)", headers, re.MULTILINE)]
        public = names - set(re.findall(NAME, " ".join(parts)))
        self.assertLessEqual({"whim_run", "whim_send", "whim_launch", "whim_greedy", "WHIM_INBOX"}, public)
        self.assertEqual(public - set(re.findall(NAME, PAGES[SOURCE_DIR / "doc/api.md"])), set())

    def test_it_has_every_variable_and_no_name_that_is_gone(self):
        variables = set(re.findall(r'"(WHIM_[A-Z_]+)"', text_of("runtime/*/*.[ch]")))
        declared = set(re.findall(NAME, text_of("runtime/include/whimbrel/*")))
        mentioned = set(re.findall(NAME, MANUAL))
        self.assertEqual(variables - mentioned, set())
        self.assertEqual(mentioned - declared - variables, set())

    def test_it_has_every_option(self):
        option = r"(?<![\w+-])(?:--|\+\+?)[a-zA-Z][\w-]*"
        helps = [helps_of(os.environ[program]) for program in ("WHIMRUN", "WHIMTEST", "WHIMGRAV")]
        offered = set(re.findall(option, " ".join(helps))) - {"+flag"}
        self.assertLessEqual({"--hostfile", "++ppn", "--junit", "--sigma8"}, offered)
        self.assertEqual(offered - set(re.findall(option, MANUAL)), set())


unittest.main()
