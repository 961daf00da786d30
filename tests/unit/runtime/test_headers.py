"""What the public macros accept and refuse, under each compiler that is installed."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

INCLUDE = Path(os.environ["SOURCE_DIR"], "runtime/include")
STRICT = ["-Wall", "-Wextra", "-Werror"]

DECLARATIONS = """
#include <whimbrel.h>
typedef struct Opaque Opaque;
typedef struct { int step; WhimCallback done; } Advance;
typedef struct { int step; WhimCallback done; } Lookalike;
WHIM_DECLARE_METHOD(Opaque, advance, Advance);
WHIM_DECLARE_METHOD(Opaque, hear, WhimReply);
WHIM_DECLARE_INBOX(Opaque, steps, Advance);
"""


def calling(statements):
    return f"void use(WhimChare to, WhimCallback done) {{ (void)to, (void)done; {statements}; }}"


ACCEPTED = """
struct Opaque { int unused; };
WHIM_CHARE(Opaque);
WHIM_METHOD(Opaque, advance, Advance) {}
WHIM_METHOD(Opaque, tick, WhimNothing) { whim_send(whim_self(self), tick, args); }
typedef struct { Advance first; } Nested;
WHIM_METHOD(Opaque, nested, Nested) {}
WHIM_REDUCER(first, int) {}
WHIM_INBOX(Opaque, steps, Advance, .key = args->step) { whim_expect(self, steps, args[0]->step, count); }
WHIM_INBOX(Opaque, untagged, WhimReply) {}
""" + calling("""
    Advance steps[2] = {0};
    int next = 0;
    whim_send(to, advance, &(Advance){1, done});
    whim_send(to, advance, &steps[next++], .data = steps, .size = sizeof steps, .priority = -1);
    whim_broadcast(to.collection, advance, (next ? steps : steps + 1), .buffer = whim_buffer_alloc(0));
    whim_send(to, tick, WHIM_NOTHING);
    whim_send(to, nested, &(Nested){0}, .priority = 1);
    whim_reply(whim_callback(to, hear, 1), NULL, 0);
    whim_reply(whim_callback_all(to.collection, hear, 1), NULL, 0)""")

REFUSED = [
    calling("whim_send(to, advance, &(Lookalike){1, done})"),
    calling("whim_broadcast(to.collection, advance, &(Lookalike){1, done}, .priority = 1)"),
    calling("whim_send(to, advance, &(int){1})"),
    calling("whim_send(to, advance, (void *)&done)"),
    calling("whim_send(to, advance, NULL)"),
    calling("whim_send(to, advance, 0)"),
    calling("whim_callback(to, advance, 0)"),
    calling("whim_callback_all(to.collection, advance, 0)"),
    calling("whim_send(to, steps, &(Lookalike){1, done})"),
    calling("whim_expect(&done, steps, 0, 1)"),
    calling("whim_expect((Opaque *)0, advance, 0, 1)"),
    "WHIM_METHOD(Opaque, advance, Lookalike) {}",
    "WHIM_INBOX(Opaque, steps, Lookalike) {}",
]


class Headers(unittest.TestCase):
    def installed(self, *compilers):
        found = [compiler for compiler in compilers if shutil.which(compiler)]
        if not found:
            self.skipTest(f"none of {compilers} is installed")
        return found

    def compile(self, compiler, source, *flags):
        command = [compiler, "-fsyntax-only", f"-I{INCLUDE}", *flags, "-"]
        return subprocess.run(command, input=source, capture_output=True, text=True)

    def assert_compiles(self, *arguments):
        result = self.compile(*arguments, *STRICT)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_correct_use_draws_no_warning(self):
        for compiler in self.installed("gcc", "clang"):
            for standard in ("-std=c11", "-std=c2x"):  # older compilers know C23 only by that name
                with self.subTest(compiler=compiler, standard=standard):
                    self.assert_compiles(compiler, DECLARATIONS + ACCEPTED, "-xc", standard)

    def test_wrong_types_are_errors_even_with_warnings_off(self):
        for compiler in self.installed("gcc", "clang"):
            for source in REFUSED:
                with self.subTest(compiler=compiler, source=source):
                    result = self.compile(compiler, DECLARATIONS + source, "-xc", "-w")
                    self.assertRegex(result.stderr, "error: .*(type|operands|_Generic)")
                    self.assertNotEqual(result.returncode, 0)

    def test_declarations_parse_as_cpp(self):
        for compiler in self.installed("g++", "clang++"):
            with self.subTest(compiler=compiler):
                self.assert_compiles(compiler, DECLARATIONS, "-xc++")

    def test_each_header_stands_alone(self):
        for header in INCLUDE.glob("whimbrel/*.h"):
            with self.subTest(header=header.name):
                source = f"#include <whimbrel/{header.name}>"
                self.assert_compiles(self.installed("gcc", "clang")[0], source, "-xc", "-std=c11")


unittest.main()
