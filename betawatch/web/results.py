"""The routes that give figures from the counts."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query

from betawatch.client.result import Result
from betawatch.explain.document import Explanation
from betawatch.explain.examples import Examples, read_examples
from betawatch.explain.reading import read_explanation
from betawatch.results import attention, overview, reading, segments
from betawatch.results.history import read_history
from betawatch.results.outcomes import Outcomes, read_outcomes
from betawatch.results.overview import Overview
from betawatch.results.planning import Plan, Question, make_plan
from betawatch.results.views import History, Segments
from betawatch.runtime import Runtime
from betawatch.stats.plan import Goal
from betawatch.web.access import Asker
from betawatch.web.answers import Json, answers
from betawatch.web.parameters import (
    ONLY_KNOWN,
    Baseline,
    Challenger,
    Experiment,
    Limit,
    Metric,
    Offset,
    Segment,
    Until,
    Window,
    parse_prior,
)
from betawatch.web.scopes import check_covered
from stream.events.fields import DEFAULT_EXPERIMENT


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(dependencies=ONLY_KNOWN)
    database = runtime.database

    @router.get("/v1/experiments", responses=answers(Overview, 400, 503))
    def get_experiments(
        asker: Asker,
        limit: Limit = 100,
        offset: Offset = 0,
        search: Annotated[str, Query(description="Only experiments whose name holds this, in any case.")] = "",
        only: attention.Kind | None = None,
        order: Annotated[
            overview.Order, Query(description="By name, pages hold still while events arrive.")
        ] = "updated",
    ) -> Json:
        """The experiments: those that need attention first, then the others in this order."""
        with database.read() as snapshot:
            page = overview.read_overview(
                snapshot, asker.settings, runtime.clock(),
                limit=limit, offset=offset, search=search, only=only, order=order,
            )  # fmt: skip
        return Json(page)

    @router.get("/v1/outcomes", responses=answers(Outcomes, 400, 503))
    def get_outcomes(asker: Asker) -> Json:
        """What was promoted, stopped and rolled back in the last seven days, with its figures."""
        with database.read() as snapshot:
            return Json(read_outcomes(snapshot, asker.settings, runtime.clock()))

    @router.get("/v1/comparisons", responses=answers(Result, 400, 404, 503))
    def get_comparisons(
        asker: Asker,
        experiment: Experiment = DEFAULT_EXPERIMENT,
        baseline: Baseline = None,
        window: Window = None,
        until: Until = None,
        metric: Metric = None,
        segment: Segment = None,
        margin: Annotated[
            list[float] | None, Query(description="Also give P(challenger > baseline + margin). Repeatable.")
        ] = None,
        prior: Annotated[str | None, Query(description="The Beta prior of each accuracy, written A,B.")] = None,
        tolerance: Annotated[float | None, Query(description="A smaller difference does not matter.")] = None,
    ) -> Json:
        """The result, from the counts as they are now."""
        query = query_of(baseline, window, until, segment, metric)
        query = replace(query, margins=margin or (), prior=parse_prior(prior), tolerance=tolerance)
        with database.read() as snapshot:
            return Json(reading.read_result(snapshot, experiment, asker.settings, query, runtime.clock()))

    @router.get("/v1/history", responses=answers(History, 400, 404, 503))
    def get_history(
        asker: Asker,
        experiment: Experiment = DEFAULT_EXPERIMENT,
        baseline: Baseline = None,
        challenger: Challenger = None,
        window: Window = None,
        until: Until = None,
        metric: Metric = None,
        segment: Segment = None,
        resolution: Annotated[str | None, Query(description="The narrowest bucket wanted, such as 1h.")] = None,
    ) -> Json:
        """Counts, accuracy and confidence over time, in a bounded number of points."""
        query = query_of(baseline, window, until, segment, metric)
        with database.read() as snapshot:
            history = read_history(
                snapshot,
                experiment,
                asker.settings,
                query,
                runtime.clock(),
                challenger=challenger or None,
                resolution=resolution,
            )
        return Json(history)

    @router.get("/v1/segments", responses=answers(Segments, 400, 404, 503))
    def get_segments(
        asker: Asker,
        experiment: Experiment = DEFAULT_EXPERIMENT,
        baseline: Baseline = None,
        challenger: Challenger = None,
        window: Window = None,
        until: Until = None,
        metric: Metric = None,
        key: Annotated[str | None, Query(description="Only the segments of this key.")] = None,
        search: Annotated[str, Query(description="Only segments whose KEY=VALUE holds this, in any case.")] = "",
        order: Annotated[segments.Order, Query(description="`worst` needs a single challenger.")] = "largest",
        limit: Limit = 1000,
        offset: Offset = 0,
    ) -> Json:
        """Each segment's counts, and each challenger's difference from the baseline there."""
        query, now = query_of(baseline, window, until, None, metric), runtime.clock()
        with database.read() as snapshot:
            table = segments.read_segment_table(
                snapshot, experiment, asker.settings, query, now,
                challenger=challenger or None, key=key or None, search=search,
                order=order, limit=limit, offset=offset,
            )  # fmt: skip
        return Json(table)

    @router.get("/v1/explain", responses=answers(Explanation, 400, 404, 503))
    def get_explanation(
        asker: Asker,
        experiment: Experiment = DEFAULT_EXPERIMENT,
        model: Annotated[str | None, Query(description="Explain only this model.")] = None,
        baseline: Baseline = None,
        metric: Metric = None,
        window: Window = None,
        until: Until = None,
        given: Annotated[
            list[str] | None, Query(description="Also give the risk for these KEY=VALUE together. Repeatable.")
        ] = None,
    ) -> Json:
        """Where models fail, and since when."""
        with database.read() as snapshot:
            explanation = read_explanation(
                snapshot, experiment, asker.settings, runtime.clock(),
                model=model or None, baseline=baseline or None, metric=metric or None, given=given or (),
                window=window or None, until=until or None,
            )  # fmt: skip
        return Json(explanation)

    @router.get("/v1/examples", responses=answers(Examples, 400, 404, 503))
    def get_examples(
        asker: Asker,
        model: Annotated[str, Query(description="The model whose failures are listed.")],
        experiment: Experiment = DEFAULT_EXPERIMENT,
        baseline: Baseline = None,
        metric: Metric = None,
        segment: Segment = None,
    ) -> Json:
        """The latest examples that a model got wrong, those that the baseline got right first."""
        with database.read() as snapshot:
            found = read_examples(
                snapshot, experiment, asker.settings,
                model=model, baseline=baseline or None, metric=metric or None, segment=segment or None,
            )  # fmt: skip
        return Json(found)

    @router.get("/v1/plan", responses=answers(Plan, 400))
    def get_plan(
        asker: Asker,
        accuracy: Annotated[float, Query(description="The baseline's accuracy, or other value.", examples=[0.9])],
        difference: Annotated[float, Query(description="How much better the challenger is.", examples=[0.01])],
        share: Annotated[float, Query(description="The challenger's share of the traffic.")] = 0.5,
        disagreement: Annotated[
            float | None, Query(description="The share of examples that exactly one model gets right.")
        ] = None,
        require: Goal = "better",
        tolerance: Annotated[float | None, Query(description="A smaller difference does not matter.")] = None,
        alpha: Annotated[float | None, Query(description="The chance of a false verdict.")] = None,
        expected_difference: Annotated[float | None, Query(description="Plan for a test with this setting.")] = None,
        metric: Metric = None,
        deviation: Annotated[float | None, Query(description="A score's standard deviation.")] = None,
        experiment: Annotated[str | None, Query(description="Take its settings from the service's file.")] = None,
    ) -> Json:
        """How many labels a verdict needs."""
        asked = accuracy, difference, share, disagreement, require, tolerance, alpha, expected_difference
        if experiment:
            check_covered(asker.settings, experiment)
        options = asker.settings.experiment(experiment) if experiment else asker.settings.defaults
        return Json(make_plan(Question(*asked, metric or None, deviation), options))

    return router


def query_of(
    baseline: str | None, window: str | None, until: str | None, segment: str | None, metric: str | None
) -> reading.Query:
    # Forms and templates send a parameter that was left blank as an empty one.
    return reading.Query(baseline or None, window or None, until or None, segment or None, metric=metric or None)
