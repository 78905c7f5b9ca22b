"""Scoring and learning in the background, one study's at a time."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass

from intone.errors import InputError, IntoneError
from intone.messages import Message
from intone.panel.scoring import Progress

_FAILED = Message("The work failed. The server's log has the details.", "任务失败，详情请查看服务器日志。")


@dataclass
class Job:
    title: Message
    done: int = 0
    total: int = 0
    running: bool = True
    error: Message | None = None


class Jobs:
    def __init__(self) -> None:
        self.latest: dict[str, Job] = {}
        """By study."""
        self._worker = ThreadPoolExecutor(1, "panel")
        self._starting, self._stopping = threading.Lock(), threading.Event()

    def start(self, study_id: str, title: Message, work: Callable[[Progress], object]) -> None:
        with self._starting:
            if study_id in self.latest and self.latest[study_id].running:
                raise InputError(
                    "This study is still being scored. Wait for that.", "本评审正在评分，请稍候。"
                )
            self.latest[study_id] = job = Job(title)
        self._worker.submit(self._run, job, work)

    def stop(self) -> None:
        self._stopping.set()
        self._worker.shutdown(cancel_futures=True)

    def _run(self, job: Job, work: Callable[[Progress], object]) -> None:
        def progress(done: int, total: int) -> None:
            if self._stopping.is_set():
                raise CancelledError
            job.done, job.total = done, total

        try:
            work(progress)
        except CancelledError:
            pass
        except IntoneError as error:
            job.error = error.message
        except Exception:
            logging.getLogger(__name__).exception("A panel's job failed")
            job.error = _FAILED
        finally:
            job.running = False
