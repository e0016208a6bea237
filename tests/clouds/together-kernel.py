"""A notebook's kernel in little: cells come in as JSON lines, share their variables, and answer with their outputs."""

import ast
import contextlib
import io
import json
import os
import traceback

cells, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
# What a child process writes straight to its descriptors is no part of a cell's output.
for descriptor in range(3):
    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
variables = {"__name__": "__main__"}


def run(code):
    """Runs a cell, and gives the value of a last expression."""
    module = ast.parse(code)
    last = module.body.pop() if module.body and isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, "<cell>", "exec"), variables)
    return last and eval(compile(ast.Expression(last.value), "<cell>", "eval"), variables)


for line in cells:
    streams, endings = {"stdout": io.StringIO(), "stderr": io.StringIO()}, []
    with contextlib.redirect_stdout(streams["stdout"]), contextlib.redirect_stderr(streams["stderr"]):
        try:
            value = run(json.loads(line))
            if value is not None:
                endings.append({"type": "execute_result", "data": {"text/plain": repr(value)}})
        except BaseException:
            endings.append({"type": "error", "data": traceback.format_exc()})
    printed = [{"type": name, "data": text.getvalue()} for name, text in streams.items() if text.getvalue()]
    print(json.dumps(printed + endings), file=answers, flush=True)
