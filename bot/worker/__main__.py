"""The worker process: it answers the jobs on its standard input until that closes."""

import pickle
import signal
import sys
import time
import traceback

from bot.files import read_records
from bot.records import Record
from bot.worker.jobs import LENGTH, Charted, Failed, FileJob, Job, OddsJob, Refused, frame
from rules.analysis.odds import Forecast, forecast
from rules.analysis.simulation import Simulation, simulate
from rules.text.errors import RuleError


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the bot, which then stops this.
    jobs, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # A library's stray print must not land among the answers.
    answers.write(frame("ready"))
    answers.flush()
    while length := jobs.read(LENGTH.size):
        job = pickle.loads(jobs.read(*LENGTH.unpack(length)))
        answers.write(frame(_answer(job)))
        answers.flush()


def _answer(job: Job) -> object:
    try:
        return _run(job)
    except RuleError as error:
        return Refused(str(error))
    except Exception:  # noqa: BLE001 - the bot raises it again
        return Failed(traceback.format_exc())


def _run(job: Job) -> Charted[Forecast] | Charted[Simulation] | list[Record]:
    if isinstance(job, FileJob):
        return read_records(
            job.data, job.filename, default_kind=job.kind, default_system=job.system, gear=job.gear
        )
    from bot.worker import charts  # A file has no use for matplotlib's 45 MiB.

    fight = job.fight.unpack()
    if isinstance(job, OddsJob):
        odds = forecast(fight, job.act, job.viewer, job.described)
        return Charted(odds, charts.png(charts.odds_chart(odds)))
    deadline = time.monotonic() + job.seconds
    result = simulate(fight, job.runs, job.seed, lambda _: time.monotonic() < deadline)
    return Charted(result, charts.png(charts.simulation_chart(result)))


if __name__ == "__main__":
    serve()
