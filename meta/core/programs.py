"""Programs that say whether a text is valid: started for each text, or once for many."""

import contextlib
import enum
import os
import re
import shutil
import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from meta.core.arguments import public
from meta.core.errors import MetaError, excerpt
from meta.core.processes import Workplace, command_arguments

_FILE_ARGUMENT = re.compile(r"([-\w]+=)?\{\}(\.\w+)?")
_CANNOT_RUN = (126, 127)
_FATAL_SIGNALS = ("SIGILL", "SIGTRAP", "SIGABRT", "SIGBUS", "SIGFPE", "SIGKILL", "SIGSEGV", "SIGTERM", "SIGXCPU")
_DEATHS_IN_A_SHELL = {128 + getattr(signal, name) for name in _FATAL_SIGNALS if hasattr(signal, name)}
_FIRST_WINDOWS_EXCEPTION = 0xC0000000
_LONGEST_REPLY = 1 << 20
MAX_FAILURES_KEPT = 1000


class Verdict(enum.StrEnum):
    VALID = "valid"
    INVALID = "invalid"
    CRASH = "crash"
    HANG = "hang"


class Reply(NamedTuple):
    verdict: Verdict
    detail: str = ""
    """How the program ended, and what it said."""
    is_start_failure: bool = False


class Channel(ABC):
    """Has one text under way at a time. Sending does not wait for the reply, so one thread keeps many programs busy."""

    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments
        self._place = Workplace()
        self._is_stopped = False

    @abstractmethod
    def send(self, text: str) -> None: ...

    @abstractmethod
    def receive(self) -> Reply: ...

    def stop(self) -> None:
        """Make `receive` return at once. Any thread may call this."""
        self._is_stopped = True
        self._place.stop()

    def close(self) -> None:
        self._place.close()

    def _ending(self, status: int, verdict: Verdict) -> Reply:
        if self._is_stopped and verdict is Verdict.CRASH:
            return Reply(Verdict.HANG, "no answer in time")
        how = f"exit status {status}"
        with contextlib.suppress(ValueError):
            if status < 0 or status in _DEATHS_IN_A_SHELL:
                how = f"signal {signal.Signals(-status if status < 0 else status - 128).name}"
        said = self._place.last_words()
        return Reply(verdict, f"{how}, {excerpt(said, 120)}" if said else how, status in _CANNOT_RUN)

    def _unable(self, error: OSError) -> Reply:
        return Reply(Verdict.CRASH, f"{excerpt(self._arguments[0])}: {error.strerror}", is_start_failure=True)


@public
class ProgramOracle(ABC):
    """An oracle that is another program. No shell runs it, but a string is cut into arguments as a shell would."""

    def __init__(self, command: str | Sequence[str]) -> None:
        self._arguments = command_arguments(command)
        self._idle: list[Channel] = []
        self.failures: dict[str, Reply] = {}
        """The first thousand texts on which it crashed or hung."""

    @abstractmethod
    def channel(self) -> Channel: ...

    @public
    def __call__(self, text: str) -> bool:
        """Raises `MetaError` if the program crashes, which is no answer."""
        try:
            channel = self._idle.pop()
        except IndexError:
            channel = self.channel()
        try:
            channel.send(text)
            reply = channel.receive()
        except BaseException:
            channel.close()
            raise
        self._idle.append(channel)
        if reply.verdict is Verdict.CRASH:
            self.keep_failure(text, reply)
            raise MetaError(f"the oracle crashed on {excerpt(text)} ({reply.detail})")
        return reply.verdict is Verdict.VALID

    def keep_failure(self, text: str, reply: Reply) -> None:
        if len(self.failures) < MAX_FAILURES_KEPT:
            self.failures[text] = reply


class CommandOracle(ProgramOracle):
    """Runs a command on each text. Exit status 0 means that the text is valid.

    The text goes to standard input or, if an argument is `{}`, `{}.ext` or `--option={}`, into a temporary file whose
    path takes that place.
    """

    def channel(self) -> Channel:
        return _CommandChannel(self._arguments)


class _CommandChannel(Channel):
    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        places = [_FILE_ARGUMENT.fullmatch(argument) for argument in arguments]
        suffix = next((place[2] or "" for place in places if place), "")
        self._path = self._place.folder / f"input{suffix}"
        self._takes_a_file = any(places)
        self._arguments = [
            f"{place[1] or ''}{self._path}" if place else given for place, given in zip(places, arguments, strict=True)
        ]
        self._failure: Reply | None = None

    def send(self, text: str) -> None:
        self._is_stopped, self._failure = False, None
        self._path.write_bytes(text.encode(errors="surrogatepass"))
        with contextlib.nullcontext(subprocess.DEVNULL) if self._takes_a_file else self._path.open("rb") as source:
            try:
                self._place.start(self._arguments, stdin=source)
            except OSError as error:
                self._failure = self._unable(error)

    def receive(self) -> Reply:
        if self._failure:
            return self._failure
        status = self._place.wait()
        for left in self._place.folder.iterdir():  # what a compiler wrote must not sway its next answer
            shutil.rmtree(left) if left.is_dir() and not left.is_symlink() else left.unlink()
        if status == 0:
            return Reply(Verdict.VALID)
        died = status < 0 or status in _DEATHS_IN_A_SHELL or status >= _FIRST_WINDOWS_EXCEPTION
        died |= self._is_stopped and os.name != "posix"  # where a kill looks like any other exit
        return self._ending(status, Verdict.CRASH if died or status in _CANNOT_RUN else Verdict.INVALID)


class ServerOracle(ProgramOracle):
    """Runs a command once, and again if it dies.

    For each text it reads a line with the number of bytes, and then the text in UTF-8. It answers with a line that
    begins with `valid` or `invalid`.
    """

    def channel(self) -> Channel:
        return _ServerChannel(self._arguments)


class _ServerChannel(Channel):
    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self._server: subprocess.Popen[bytes] | None = None
        self._has_answered = False
        self._text = ""
        self._failure: Reply | None = None

    def send(self, text: str) -> None:
        if self._is_stopped and self._server:
            self._bury()
        self._text, self._is_stopped, self._failure = text, False, None
        try:
            if not self._server:
                self._server = self._place.start(self._arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            self._failure = self._unable(error)
            return
        assert self._server.stdin
        content = text.encode(errors="surrogatepass")
        with contextlib.suppress(OSError):  # it has died, which `receive` will find
            self._server.stdin.write(b"%d\n%b" % (len(content), content))
            self._server.stdin.flush()

    def receive(self) -> Reply:
        if self._failure:
            return self._failure
        assert self._server and self._server.stdout
        if line := self._server.stdout.readline(_LONGEST_REPLY):
            self._has_answered = True
            return _spelt_reply(line.decode(errors="replace").strip())
        is_to_blame = self._is_stopped or not self._has_answered
        status = self._bury()
        if is_to_blame:
            return self._ending(status, Verdict.CRASH)
        self.send(self._text)  # earlier texts may have worn it out, so only a fresh server's death counts
        return self.receive()

    def close(self) -> None:
        if self._server:
            self._bury()
        super().close()

    def _bury(self) -> int:
        server, self._server, self._has_answered = self._server, None, False
        assert server and server.stdin and server.stdout
        self._place.stop()
        for stream in server.stdin, server.stdout:
            with contextlib.suppress(OSError):
                stream.close()
        return self._place.wait()


def _spelt_reply(line: str) -> Reply:
    word, _, reason = line.partition(" ")
    if (word := word.lower().rstrip(":")) not in (Verdict.VALID, Verdict.INVALID):
        remedy = "It must write one line for each text, valid or invalid, and anything else to standard error."
        raise MetaError(f"the oracle's server answered {excerpt(line)}", remedy)
    return Reply(Verdict(word), reason and excerpt(reason, 120))
