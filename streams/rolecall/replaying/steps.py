"""The former names of `job_runner` and `batches`, until their last users have moved."""

from rolecall.replaying.batches import ResultBatch as Step
from rolecall.replaying.job_runner import ReplaySettings as Replay
from rolecall.replaying.job_runner import run_job

__all__ = ["Replay", "Step", "run_job"]
