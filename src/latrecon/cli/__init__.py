"""The `latrecon` command. Only the module of the chosen command is imported."""

import argparse
import os
import re
import sys
from importlib import import_module
from typing import Any, NoReturn

from latrecon.base.errors import LatreconError, unknown_name
from latrecon.base.version import __version__

COMMANDS = {
    "reconstruct": "turn a data file into f(x) with error bands",
    "compare": "find how a peak changes between a cold and a hot data file",
    "methods": "list the methods, or the options of one",
    "init": "write a commented config.yaml and cluster profiles into a folder",
    "run": "run the studies of config.yaml, which compare methods on mock data",
    "plan": "find the least demanding settings of a study that reach a target",
    "prune": "remove the intermediate files that no study needs any more",
}
_LIST = "\n".join(f"  {name:<13}{purpose}" for name, purpose in COMMANDS.items())
HELP = f"""usage: latrecon COMMAND [options]

Reconstruct a spectral function or a parton distribution f from lattice data
D(t) = int K(t, x) f(x) dx, and find out which method can be trusted to do so.

commands:
{_LIST}

examples:
  latrecon reconstruct pseudo.csv --kernel pseudo_pdf --sum-rule 0=1 -o pdf.nc
      a table of nu, z, a, mean and error; writes the matched PDF to pdf.nc and pdf.png
  latrecon reconstruct pion.txt --samples raw --layout rows --kernel periodic --extent 64
      a correlator with one configuration to a line; prints the peaks
  latrecon init && latrecon run
      compares the methods, and writes results/report.html

`latrecon COMMAND --help` lists the options. `latrecon --version` prints the version."""


def main(arguments: list[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("-h", "--help", "help", "--version"):
        print(f"latrecon {__version__}" if name == "--version" else HELP)
        return 0
    try:
        if name not in COMMANDS:
            raise LatreconError(unknown_name("command", name, COMMANDS))
        module = import_module(f"{__name__}.{name}")
        # These hand their arguments on to another program.
        if hasattr(module, "forward"):
            return module.forward(rest) or 0
        parser = _Parser(
            prog=f"latrecon {name}",
            description=module.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        module.add_arguments(parser)
        return module.run(parser.parse_args(rest)) or 0
    except BrokenPipeError:
        # The reader, such as `head`, has left; Python would complain once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (LatreconError, OSError, MemoryError) as error:
        print(f"error: {_message(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        detail = f" ({error})" if str(error) else ""
        return f"out of memory{detail}; use fewer points (--t-max) or a coarser grid (--grid)"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Values such as -2:6:400, -inf:inf and -1e3 would otherwise be taken for options.
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf)")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}. See `{self.prog} --help`\n")
