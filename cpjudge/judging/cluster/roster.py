"""Which workers there are, and which of them may run what."""

from __future__ import annotations

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import wait
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.execution.station import CancelledError
from cpjudge.judging.cluster.link import Link
from cpjudge.judging.cluster.member import LostError, Member
from cpjudge.judging.cluster.parcels import Parcel
from cpjudge.judging.cluster.release import release
from cpjudge.model import Language, digest_of

_ROLL_CALL_S = 0.25
_FIRST_WORKER_S = 2
_RETURN_S = 5  # Time for a nanny to restart the last worker.
_JOIN_S = 15
_SCHEDULER_SILENCE_S = 15
_LEAVE_S = 0.5


class Pool(NamedTuple):
    """The toolchains that may run a language. Cached results rest on it, so it never changes."""

    identities: frozenset[str]  # Empty if no worker has one.
    stamp: str

    def admits(self, identity: str) -> bool:
        return identity in self.identities if self.identities else not identity


class Roster:
    def __init__(self, link: Link, settings: Settings) -> None:
        self.warnings: dict[str, None] = {}
        self._link = link
        self._settings = settings
        self._members: dict[str, Member] = {}  # With those that are joining, or were refused.
        self._joining: set[Member] = set()
        self._refusals: dict[Member, str] = {}
        self._unfit = ""  # The first refusal that the user has to mend.
        self._busy: Counter[Member] = Counter()
        self._pools: dict[Language, Pool] = {}
        self._failure: Exception | None = None
        self._last_loss = float("-inf")
        self._is_open = False
        self._changed = threading.Condition()
        self._surveying = threading.Lock()

    def open(self) -> int:
        """Start a session on every worker. Returns how many threads they have."""
        threading.Thread(target=self._keep_watch, name="cpjudge-roster", daemon=True).start()
        with self._changed:
            self._changed.wait_for(lambda: self._failure or self._is_open, _SCHEDULER_SILENCE_S)
            self._changed.wait_for(lambda: self._failure or self._members, _FIRST_WORKER_S)
            self._changed.wait_for(
                lambda: self._failure or self._unfit or not self._joining, _JOIN_S
            )
            if self._failure:
                raise self._failure
            if self._unfit or (self._refusals and not self._ready()):
                raise JudgeError(self._unfit or next(iter(self._refusals.values())))
            late = f"no answer in {_JOIN_S} s from {_named(self._joining)}" if self._joining else ""
            if ready := self._ready():
                self._warn(late and f"{late}; going on with the other workers.")
                return sum(member.threads for member in ready)
        address = self._link.address
        raise JudgeError(
            f"{late}. See the workers' logs, and restart them."
            if late
            else f"the scheduler at {address} has no workers. Start one: dask worker {address} "
            "--dashboard-address 127.0.0.1:0"
        )

    def close(self) -> None:
        with self._changed:
            leaving = [member.leave() for member in self._ready()]
            self._fail(CancelledError())
        wait(leaving, _LEAVE_S)  # One that is slower finishes by itself.

    @contextlib.contextmanager
    def slot_for(self, parcel: Parcel) -> Iterator[tuple[Member, dict[Language, str]]]:
        """A worker with a free thread and the toolchains, and the stamp of each language."""
        member = None
        while member is None:
            self._survey(parcel.languages)
            member = self._take_slot(parcel)
        try:
            yield member, {language: self._pools[language].stamp for language in parcel.languages}
        finally:
            with self._changed:
                self._busy[member] -= 1
                self._changed.notify_all()

    def _take_slot(self, parcel: Parcel) -> Member | None:
        """None means that something may have changed, and the caller should try again."""
        with self._changed:
            if self._failure:
                raise self._failure
            ready = self._ready()
            if self._unsurveyed(ready, parcel.languages):
                return None
            fit = [member for member in ready if self._fits(member, parcel.languages)]
            if free := [member for member in fit if self._busy[member] < member.threads]:
                digest = next(iter(parcel.parts), "")
                member = min(free, key=lambda m: (self._busy[m] / m.threads, digest not in m.held))
                self._busy[member] += 1
                return member
            is_settled = not self._joining and not any(map(self._dropped, self._members.values()))
            if not fit and is_settled and time.monotonic() > self._last_loss + _RETURN_S:
                self._fail(JudgeError(self._why_none_fits(ready, parcel.languages)))
            else:
                self._changed.wait(None if fit else _ROLL_CALL_S)
            return None

    def _fits(self, member: Member, languages: Collection[Language]) -> bool:
        return all(self._pools[each].admits(member.tools[each].identity) for each in languages)

    def _why_none_fits(self, ready: Sequence[Member], languages: Collection[Language]) -> str:
        if not ready:
            return (
                f"the scheduler at {self._link.address} has lost all of its workers. See their "
                "logs, start them again, and rerun."
            )
        needed = " and ".join(sorted({each.title or each.name for each in languages}))
        member = ready[0]
        lacking = next(each for each in languages if not self._fits(member, [each]))
        reason = (
            member.tools[lacking].missing or "the toolchain is not one that this run began with"
        )
        return (
            f"no worker can run {needed}: on {member.address}, {reason}. Give every worker the "
            "same toolchains, and rerun."
        )

    def _unsurveyed(self, ready: Sequence[Member], languages: Collection[Language]) -> list[Member]:
        unpooled = any(each not in self._pools for each in languages)
        return [m for m in ready if unpooled or any(each not in m.tools for each in languages)]

    def _survey(self, wanted: Collection[Language]) -> None:
        """Learn every worker's toolchains for these languages."""
        languages = list(wanted)
        if not self._unsurveyed(self._ready(), languages):
            return
        with self._surveying:
            members = self._unsurveyed(self._ready(), languages)
            for member, asked in [(each, each.begin_survey(languages)) for each in members]:
                with contextlib.suppress(LostError):
                    member.finish_survey(languages, asked)
            for language in languages:
                surveyed = [member for member in members if language in member.tools]
                if surveyed and language not in self._pools:
                    self._pools[language] = self._pool(language, surveyed)

    def _pool(self, language: Language, members: Sequence[Member]) -> Pool:
        title = language.title or language.name
        having = [member for member in members if not member.tools[language].missing]
        if having and (lacking := [member for member in members if member not in having]):
            reason = lacking[0].tools[language].missing
            self._warn(f"{title} does not run on {_named(lacking)}, where {reason}")
        if len({member.tools[language].sizes for member in having}) > 1:
            self._warn(
                f"the workers have different {title} toolchains, so a verdict may depend on which "
                "of them runs a case."
            )
        identities = frozenset(member.tools[language].identity for member in having)
        return Pool(identities, digest_of(release(), language, sorted(identities)))

    def _ready(self) -> list[Member]:
        with self._changed:
            return [
                member
                for member in self._members.values()
                if not (member.is_lost or member in self._joining or member in self._refusals)
            ]

    def _dropped(self, member: Member) -> bool:
        """Whether it was at work and is lost. If it is still on the roll, it may join afresh."""
        return member.is_lost and member not in self._joining and member not in self._refusals

    def _keep_watch(self) -> None:
        while not self._failure:
            try:
                present = self._link.threads_by_worker().result(_SCHEDULER_SILENCE_S)
            except Exception:
                lost = f"lost the scheduler at {self._link.address}. See its log, and rerun."
                self._fail(JudgeError(lost))
                return
            self._call_roll(present)
            time.sleep(_ROLL_CALL_S)

    def _call_roll(self, present: dict[str, int]) -> None:
        with self._changed:
            if self._failure:
                return
            gone = [
                m for m in self._members.values() if self._dropped(m) or m.address not in present
            ]
            for member in gone:
                if member not in self._refusals and member not in self._joining:
                    self._warn(f"lost the worker {member.address}; its unfinished work was redone.")
                    self._last_loss = time.monotonic()
                self._members.pop(member.address).lose()
            arrived = present.keys() - self._members.keys()
            for address in arrived:
                member = self._members[address] = Member(self._link, address, present[address])
                self._joining.add(member)
                threading.Thread(target=self._admit, args=[member], daemon=True).start()
            if gone or arrived or not self._is_open:
                self._is_open = True
                self._changed.notify_all()

    def _admit(self, member: Member) -> None:
        try:
            for warning in member.join(self._settings):
                self._warn(f"on the workers, {warning}")
        except Exception as error:
            is_known = isinstance(error, JudgeError)
            reason = str(error) if is_known else f"the worker {member.address} failed: {error}"
            with self._changed:
                self._refusals[member] = reason
                self._unfit = self._unfit or ("" if isinstance(error, LostError) else reason)
                self._warn(f"going on without a worker: {reason}")
        finally:
            with self._changed:
                self._joining.discard(member)
                self._changed.notify_all()

    def _warn(self, text: str) -> None:
        with self._changed:
            if text and not self._failure:
                self.warnings[text] = None

    def _fail(self, failure: Exception) -> None:
        """Every task that is running, or yet to run, ends with this."""
        with self._changed:
            self._failure = self._failure or failure
            for member in self._members.values():
                member.lose()
            self._changed.notify_all()


def _named(members: Collection[Member]) -> str:
    first, *others = sorted(member.address for member in members)
    return f"the worker {first}" + (f" and {len(others)} more" if others else "")
