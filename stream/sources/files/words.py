"""The names that people give their columns, and the words in them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

# For each role, groups of whole names. A later group is looked at only where the table has none of an earlier one.
USUAL = {
    role: [set(group.split()) for group in groups.split(";")]
    for role, groups in {
        "model": "model; modelname modelid modelversion variant version arm",
        "correct": "correct iscorrect; score passed pass resolved success outcome result acc accuracy exactmatch",
        "prediction": "prediction; pred ypred predicted predictions predictedlabel predlabel",
        "label": "label; answer target ytrue truth groundtruth gold actual expected truelabel labels",
        "example_id": "exampleid; id questionid instanceid; sampleid docid taskid problemid qid requestid",
        "timestamp": "timestamp; datetime createdat eventtime ts; date time",
        **{
            own: own.replace("_", "") for own in ("experiment", "event_id", "successes", "failures", "unit_id", "error")
        },
    }.items()
}
KNOWN = {name for role, groups in USUAL.items() if role != "error" for group in groups for name in group}


class Words(frozenset[str]):
    """Words of one meaning. A name has it if one of its words is here, and is it if the others say nothing more."""

    def __new__(cls, text: str) -> "Words":
        return super().__new__(cls, text.split())

    def within(self, name: str) -> bool:
        return not self.isdisjoint(words(name))

    def make(self, name: str) -> bool:
        """
        >>> ARMS.make("Agent Type"), ARMS.make("user_agent"), ARMS.within("user_agent")
        (True, False, True)
        """
        return self.within(name) and words(name) - self <= _FILLERS


VERDICTS = Words(
    "correct iscorrect correctness right success successful succeeded pass passed passes solved resolved ok match "
    "matched matches hit acc accuracy accurate verdict em"
)
JUDGES = Words("judge judged judgement judgment grader graded human overall")
# These may say only that a call went through.
STATUSES = Words("status success successful succeeded ok call request run api")
CONVERSIONS = Words(
    "converted conversion convert clicked click purchased purchase bought signup subscribed retained won win"
)
OUTCOMES = Words(" ".join(VERDICTS | CONVERSIONS) + " outcome result")
MISTAKES = Words("incorrect wrong failed fail failure misclassified mistake mismatch miss error err")
HARMS = Words(
    "hallucination hallucinated hallucinates toxic toxicity unsafe harmful biased refused refusal violation jailbreak "
    "jailbroken leak leaked defect bad invalid churned bounced escalated"
)
DENIALS = Words("no not non free without")
TROUBLES = Words("error errors errored err exception failed failure fail timeout timed crashed")
REPORTS = Words("status finish")
# What a column of yes and no may say, other than that one model was right.
FEATURES = Words(
    "retrieval intent format tool syntax citation cited source routing execution compile compiled valid safe "
    "helpful faithful relevant grounded toxic refused hallucinated hallucination error timeout timed cached truncated "
    "cache parsed schema json tone fluent coherent concise complete completed flag flagged found loaded blocked "
    "escalated churned bounced opened responded returned visited active top rank all any both agree agreement"
)
ASPECTS = Words("answer " + " ".join(FEATURES))
SCORES = Words("score grade rating reward points stars")
PREDICTIONS = Words("pred preds predict predicted prediction predictions ypred yhat hat guess")
ANSWERS = Words("answer output response detected identified chosen extracted got")
LABELS = Words("label labels gold golden true truth gt actual expected target reference real observed ytrue ytest y")
CHANCES = Words("prob probs proba probability probabilities p")
PROBABILITIES = Words("score confidence conf certainty " + " ".join(CHANCES))
RIGHT = Words(
    "successes correct right passed pass solved resolved wins hits conversions converted clicks signups purchases"
)
WRONG = Words("failures incorrect wrong failed fail losses misses errors")
TOTALS = Words("total n trials attempts visitors users sessions impressions samples examples questions tasks tests")
TALLIES = Words("count counts cnt n freq frequency occurrences")
WEIGHTS = Words("weight weights wt sample total " + " ".join(TALLIES | TOTALS))
ARMS = Words(
    "model llm system agent variant variation arm treatment treated algorithm algo classifier version method "
    "architecture arch estimator exposed"
)
SETUPS = Words(
    "revision rev checkpoint ckpt commit sha release build snapshot step prompt template config configuration setting "
    "setup strategy approach pipeline policy mode condition provider engine backend backbone protocol temperature "
    "quantization quant shots retriever adapter solver " + " ".join(ARMS)
)
GROUPS = Words("group bucket cohort cell branch test assignment")
BASELINES = Words("control ctrl baseline base champion old before current prod production stable original")
ARM_VALUES = Words("control ctrl baseline treatment treated champion challenger canary holdout variant candidate")
MODEL_NAMES = Words(
    "gpt claude gemini llama qwen mistral gemma phi deepseek bert roberta resnet vit xgb xgboost lgbm svm knn lr rf "
    "logistic linear ridge lasso arima forest tree random dummy majority constant naive base old new before after v "
    "ours " + " ".join(ARM_VALUES)
)
CRITERIA = Words("criterion criteria metric check assertion rubric dimension aspect scorer evaluator grader measure")
TRIALS = Words("trial repeat repetition rep replicate seed rollout")
CASES = Words("scenario case testcase test example problem prompt query image")
DRAWS = Words("sample")  # trials, where it holds numbers
REPEATS = Words("run epoch attempt try iteration iter sample round " + " ".join(TRIALS))
UNITS = Words("user customer session conversation patient account visitor player question prompt input query")
SUBSETS = Words(
    "category subject domain topic task dataset benchmark suite subset split difficulty level language lang locale "
    "region country city source type kind class tag segment device platform browser channel gender sex age year month "
    "fold"
)
MEASURES = Words(
    "latency duration time ms s sec seconds elapsed tokens cost price usd length age year steps retries sales amount"
)
_COSTS = Words("latency duration ms seconds tokens cost loss perplexity wer cer toxic toxicity " + " ".join(MISTAKES))
_FILLERS = Words("name id idx index type key tag label num number no of is in ab test experiment base used group flag")

# What can fail other than the model.
OUTSIDE = re.compile(
    r"(?i)infra|time.?d?.?out|rate.?limit|quota|(?<![a-z])api|call_failed|connect|network|unavailable|overload|server"
    r"|provider|judg|grad(er|ing)|\b(429|50\d)\b"
)
_UNNAMED = re.compile(r"(unnamed: ?\d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+)?", re.IGNORECASE)
# These often hold only 0 and 1, and are still no model.
_BOOKKEEPING = re.compile(
    r"index|idx|level_0|line|row|n|no|nr|#|step|seed|fold|epoch|run|trial|repeat|split|weight|count|temperature"
    r"|category|group|segment|(is|has)[_ ](?!.*(correct|right)).*|(.*[_ ])?id|(segments|scores)\..*",
    re.IGNORECASE,
)
_USER = re.compile(
    r"(.*\.)?(user|session|conversation)"
    r"|.*(user|session|conversation|conv|visitor|customer|patient)\.?(pseudo)?(id|uuid|guid|key|hash)"
)


def key(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def words(name: str) -> set[str]:
    """
    >>> sorted(words("ActualChurn")), sorted(words("y_pred2 (RF)"))
    (['actual', 'churn'], ['2', 'pred', 'rf', 'y'])
    """
    return set(_in_order(name))


@lru_cache(maxsize=4096)
def _in_order(name: str) -> Sequence[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def denies(name: str) -> bool:
    """
    >>> [denies(name) for name in ("not_correct", "didNotPass", "no_match", "no_rag_correct")]
    [True, True, True, False]
    """
    return any(first in DENIALS - {"free"} and second in OUTCOMES for first, second in pairwise(_in_order(name)))


def is_cost(name: str) -> bool:
    """
    >>> is_cost("latency_ms"), is_cost("latency_ok"), is_cost("helpful")
    (True, False, False)
    """
    return _COSTS.within(name) and not words(name) & {*VERDICTS, "no", "not", "non", "free", "within", "under", "per"}


def is_user(name: str) -> bool:
    """
    >>> [is_user(name) for name in ("userId", "Session ID", "meta.conversation.id", "user_agent")]
    [True, True, True, False]
    """
    return bool(_USER.fullmatch(key(name)))


def by_seniority(model: str) -> tuple[bool, list[str]]:
    """An order for the models of a wide table, whose first is the baseline unless one is named.

    >>> sorted(["v10", "v9", "old"], key=by_seniority)
    ['old', 'v9', 'v10']
    """
    return not BASELINES.within(model), [own.zfill(9 * own.isdigit()) for own in re.split(r"(\d+)", model)]


def is_unnamed(name: str) -> bool:
    return bool(_UNNAMED.fullmatch(name))


def may_be_model(name: str) -> bool:
    return not is_unnamed(name) and not _BOOKKEEPING.fullmatch(name)
