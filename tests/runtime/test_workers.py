"""What a job finds in its worker."""

import os

from levelc.runtime import workers
from levelc.runtime.workers import Budget, Job


def test_standard_input_is_not_the_pipe_that_jobs_come_by():
    # On Windows, loading scipy would wait behind the read that is always pending on that pipe.
    assert workers.run(Job.of(os.read, 0, 1), Budget()) == b""
    assert workers.run(Job.of(len, b"\r\n\x1a"), Budget()) == 3
