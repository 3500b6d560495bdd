import asyncio

import job
from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import ExactMatchMetric
from deepeval.test_case import LLMTestCase

cases = [
    LLMTestCase(input=job.question(task), actual_output=answer, expected_output=task["expected"])
    for task, answer in zip(job.TASKS, asyncio.run(job.ask_all()), strict=True)
]
result = evaluate(
    cases,
    [ExactMatchMetric()],
    async_config=AsyncConfig(run_async=False),  # An exact match waits for nothing.
    display_config=DisplayConfig(show_indicator=False, print_results=False, inspect_after_run=False),
    cache_config=CacheConfig(write_cache=False, use_cache=False),
)
job.finish(sum(test.success for test in result.test_results))
