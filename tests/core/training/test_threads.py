from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import scipy.linalg  # noqa: F401  (its BLAS is one of those counted)
from threadpoolctl import threadpool_info, threadpool_limits

from ontonet.training.threads import threads


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_blas_is_serial_until_the_last_fit_ends_whichever_threads_run_them():
    first, second = ExitStack(), ExitStack()
    with threadpool_limits(2), ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        before = blas_threads()
        one.submit(first.enter_context, threads(1)).result()
        other.submit(second.enter_context, threads(1)).result()
        one.submit(first.close).result()
        assert blas_threads() == {1}
        other.submit(second.close).result()
        assert blas_threads() == before
