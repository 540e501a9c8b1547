SELECT pg_catalog.set_config('search_path', '', false);
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.alert_notes (
    owner integer NOT NULL,
    kind text NOT NULL,
    segment integer NOT NULL,
    model integer NOT NULL,
    note bytea NOT NULL
);
CREATE TABLE public.alerts (
    id text NOT NULL,
    owner integer NOT NULL,
    experiment_hash bytea,
    experiment text,
    model text,
    segment text,
    baseline text,
    about text,
    resolution text,
    kind text NOT NULL,
    message text NOT NULL,
    link text NOT NULL,
    details json NOT NULL,
    started double precision NOT NULL,
    resolved double precision,
    severity text DEFAULT 'critical'::text NOT NULL,
    incident text,
    examples_link text,
    acknowledged_by text,
    acknowledged_note text,
    acknowledged double precision,
    acknowledged_until double precision
);
CREATE TABLE public.bin_buckets (
    experiment_id integer NOT NULL,
    resolution integer NOT NULL,
    segment integer NOT NULL,
    bucket bigint NOT NULL,
    model integer NOT NULL,
    bin integer NOT NULL,
    stateful integer NOT NULL,
    successes bigint NOT NULL,
    failures bigint NOT NULL,
    unlabelled bigint NOT NULL,
    written double precision NOT NULL,
    CONSTRAINT bin_buckets_fit CHECK (((successes <= '1152921504606846976'::bigint) AND (failures <= '1152921504606846976'::bigint) AND (unlabelled <= '1152921504606846976'::bigint)))
)
WITH (fillfactor='70');
CREATE TABLE public.checkpoints (
    experiment_id integer NOT NULL,
    scope text NOT NULL,
    until bigint NOT NULL,
    state bytea NOT NULL
);
CREATE TABLE public.class_days (
    experiment_id integer NOT NULL,
    model integer NOT NULL,
    bucket bigint NOT NULL,
    class_number integer NOT NULL,
    stateful integer NOT NULL,
    predictions bigint NOT NULL,
    labels bigint NOT NULL,
    written double precision NOT NULL,
    CONSTRAINT class_days_fit CHECK (((predictions <= '1152921504606846976'::bigint) AND (labels <= '1152921504606846976'::bigint)))
);
CREATE TABLE public.commits (
    number bigint NOT NULL,
    token bigint NOT NULL,
    made double precision NOT NULL
);
CREATE SEQUENCE public.commits_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.commits_number_seq OWNED BY public.commits.number;
CREATE TABLE public.comparisons (
    experiment text NOT NULL,
    period text NOT NULL,
    baseline text NOT NULL,
    challenger text NOT NULL,
    confidence double precision NOT NULL,
    paired_confidence double precision,
    verdict text,
    as_of timestamp with time zone NOT NULL,
    experiment_hash bytea NOT NULL,
    challenger_number integer NOT NULL
);
CREATE TABLE public.confusions (
    experiment_id integer NOT NULL,
    model integer NOT NULL,
    label integer NOT NULL,
    prediction integer NOT NULL,
    stateful integer NOT NULL,
    n bigint NOT NULL,
    written double precision NOT NULL,
    CONSTRAINT confusions_fit CHECK ((n <= '1152921504606846976'::bigint))
);
CREATE TABLE public.counters (
    name text NOT NULL,
    minute bigint NOT NULL,
    n bigint NOT NULL
);
CREATE TABLE public.decisions (
    id bigint NOT NULL,
    experiment_id integer NOT NULL,
    document text NOT NULL
);
CREATE SEQUENCE public.decisions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.decisions_id_seq OWNED BY public.decisions.id;
CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    receiver text NOT NULL,
    thread bytea NOT NULL,
    document bytea NOT NULL,
    created double precision NOT NULL,
    attempts integer NOT NULL,
    due double precision NOT NULL,
    error text
);
CREATE SEQUENCE public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.deliveries_id_seq OWNED BY public.deliveries.id;
CREATE TABLE public.due_examples (
    id bigint NOT NULL,
    experiment_id integer NOT NULL,
    due double precision NOT NULL,
    examples bytea NOT NULL
);
CREATE SEQUENCE public.due_examples_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.due_examples_id_seq OWNED BY public.due_examples.id;
CREATE TABLE public.examples (
    experiment_id integer NOT NULL,
    key bytea NOT NULL,
    state bytea NOT NULL,
    created double precision NOT NULL,
    updated double precision NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.experiments (
    id integer NOT NULL,
    name_hash bytea,
    name text NOT NULL,
    created double precision NOT NULL,
    updated double precision NOT NULL,
    version bigint DEFAULT '0'::bigint NOT NULL,
    stale_from bigint,
    checkpoint_epoch bigint DEFAULT '0'::bigint NOT NULL,
    minutes_from bigint,
    hours_from bigint,
    edition bigint DEFAULT '0'::bigint NOT NULL
);
CREATE SEQUENCE public.experiments_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.experiments_id_seq OWNED BY public.experiments.id;
CREATE TABLE public.gaps (
    id bigint NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    lost bigint,
    message text NOT NULL,
    created double precision NOT NULL
);
CREATE SEQUENCE public.gaps_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.gaps_id_seq OWNED BY public.gaps.id;
CREATE TABLE public.kept_examples (
    experiment_id integer NOT NULL,
    model integer NOT NULL,
    lists bytea NOT NULL
);
CREATE TABLE public.layers (
    experiment_hash bytea NOT NULL,
    layer text NOT NULL,
    experiment text NOT NULL,
    document text NOT NULL
);
CREATE TABLE public.leases (
    name text NOT NULL,
    holder text NOT NULL,
    epoch bigint NOT NULL,
    expires double precision NOT NULL
);
CREATE TABLE public.meta (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.metric_terms (
    experiment_id integer NOT NULL,
    metric integer NOT NULL,
    measure integer NOT NULL,
    name text NOT NULL,
    lacks_range integer NOT NULL,
    above_n double precision NOT NULL,
    above_total double precision NOT NULL,
    below_n double precision NOT NULL,
    below_total double precision NOT NULL,
    count_n double precision NOT NULL,
    count_total double precision NOT NULL
);
CREATE TABLE public.model_buckets (
    experiment_id integer NOT NULL,
    resolution integer NOT NULL,
    segment integer NOT NULL,
    bucket bigint NOT NULL,
    model integer NOT NULL,
    stateful integer NOT NULL,
    successes bigint NOT NULL,
    failures bigint NOT NULL,
    unlabelled bigint NOT NULL,
    written double precision NOT NULL,
    unusable bigint DEFAULT '0'::bigint NOT NULL,
    scores_only bigint DEFAULT '0'::bigint NOT NULL,
    CONSTRAINT model_buckets_fit CHECK (((successes <= '1152921504606846976'::bigint) AND (failures <= '1152921504606846976'::bigint) AND (unlabelled <= '1152921504606846976'::bigint)))
)
WITH (fillfactor='70');
CREATE TABLE public.names (
    experiment_id integer NOT NULL,
    kind text NOT NULL,
    number integer NOT NULL,
    key text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.sum_buckets (
    experiment_id integer NOT NULL,
    measure integer NOT NULL,
    scope integer NOT NULL,
    resolution integer NOT NULL,
    segment integer NOT NULL,
    bucket bigint NOT NULL,
    model integer NOT NULL,
    stateful integer NOT NULL,
    n bigint NOT NULL,
    total bigint NOT NULL,
    squares_0 bigint NOT NULL,
    squares_1 bigint NOT NULL,
    cubes_0 bigint NOT NULL,
    cubes_1 bigint NOT NULL,
    cubes_2 bigint NOT NULL,
    clipped bigint NOT NULL,
    written double precision NOT NULL,
    CONSTRAINT sum_buckets_fit CHECK (((n <= '1152921504606846976'::bigint) AND (total <= '1152921504606846976'::bigint) AND (squares_0 <= '1152921504606846976'::bigint) AND (squares_1 <= '1152921504606846976'::bigint) AND (cubes_0 <= '1152921504606846976'::bigint) AND (cubes_1 <= '1152921504606846976'::bigint) AND (cubes_2 <= '1152921504606846976'::bigint) AND (clipped <= '1152921504606846976'::bigint)))
)
WITH (fillfactor='70');
CREATE VIEW public.metric_values AS
 SELECT e.name AS experiment,
    n.value AS model,
    v.metric,
    (v.count)::bigint AS count,
    v.value
   FROM ((( SELECT model_buckets.experiment_id,
            model_buckets.model,
            'accuracy'::text AS metric,
            sum((model_buckets.successes + model_buckets.failures)) AS count,
            ((sum(model_buckets.successes))::double precision / (NULLIF(sum((model_buckets.successes + model_buckets.failures)), (0)::numeric))::double precision) AS value
           FROM public.model_buckets
          WHERE ((model_buckets.resolution = 0) AND (model_buckets.segment = 0) AND (model_buckets.experiment_id IN ( SELECT experiments.id
                   FROM public.experiments)))
          GROUP BY model_buckets.experiment_id, model_buckets.model
        UNION ALL
         SELECT t.experiment_id,
            b.model,
            t.name,
            round(sum(((t.count_n * (b.n)::double precision) + (t.count_total * (((b.total)::numeric / 63000.0))::double precision)))) AS round,
                CASE
                    WHEN (sum((t.lacks_range * b.clipped)) = (0)::numeric) THEN (sum(((t.above_n * (b.n)::double precision) + (t.above_total * (((b.total)::numeric / 63000.0))::double precision))) / NULLIF(sum(((t.below_n * (b.n)::double precision) + (t.below_total * (((b.total)::numeric / 63000.0))::double precision))), (0)::double precision))
                    ELSE NULL::double precision
                END AS "case"
           FROM (public.metric_terms t
             JOIN public.sum_buckets b ON (((b.experiment_id = t.experiment_id) AND (b.measure = t.measure) AND (b.scope = ANY (ARRAY[0, 1])) AND (b.resolution = 0) AND (b.segment = 0))))
          GROUP BY t.experiment_id, t.metric, t.name, b.model) v
     JOIN public.experiments e ON ((e.id = v.experiment_id)))
     JOIN public.names n ON (((n.experiment_id = e.id) AND (n.kind = 'model'::text) AND (n.number = v.model))))
  WHERE ((e.name_hash IS NOT NULL) AND (v.count > (0)::double precision));
CREATE VIEW public.model_counts AS
 SELECT e.name AS experiment,
    n.value AS model,
    (sum(b.successes))::bigint AS successes,
    (sum(b.failures))::bigint AS failures
   FROM ((public.experiments e
     JOIN public.names n ON (((n.experiment_id = e.id) AND (n.kind = 'model'::text))))
     JOIN public.model_buckets b ON (((b.experiment_id = e.id) AND (b.resolution = 0) AND (b.segment = 0) AND (b.model = n.number))))
  WHERE (e.name_hash IS NOT NULL)
  GROUP BY e.id, e.name, n.number, n.value;
CREATE TABLE public.notices (
    experiment_id integer NOT NULL,
    code text NOT NULL,
    subject_hash bytea NOT NULL,
    subject text NOT NULL,
    n bigint NOT NULL,
    updated double precision NOT NULL
);
CREATE TABLE public.pair_buckets (
    experiment_id integer NOT NULL,
    resolution integer NOT NULL,
    segment integer NOT NULL,
    bucket bigint NOT NULL,
    model_a integer NOT NULL,
    model_b integer NOT NULL,
    stateful integer NOT NULL,
    both_right bigint NOT NULL,
    only_a bigint NOT NULL,
    only_b bigint NOT NULL,
    neither bigint NOT NULL,
    written double precision NOT NULL,
    CONSTRAINT pair_buckets_fit CHECK (((both_right <= '1152921504606846976'::bigint) AND (only_a <= '1152921504606846976'::bigint) AND (only_b <= '1152921504606846976'::bigint) AND (neither <= '1152921504606846976'::bigint)))
)
WITH (fillfactor='70');
CREATE TABLE public.pair_sum_buckets (
    experiment_id integer NOT NULL,
    measure integer NOT NULL,
    scope integer NOT NULL,
    resolution integer NOT NULL,
    segment integer NOT NULL,
    bucket bigint NOT NULL,
    model_a integer NOT NULL,
    model_b integer NOT NULL,
    stateful integer NOT NULL,
    n bigint NOT NULL,
    difference bigint NOT NULL,
    squares_0 bigint NOT NULL,
    squares_1 bigint NOT NULL,
    cubes_0 bigint NOT NULL,
    cubes_1 bigint NOT NULL,
    cubes_2 bigint NOT NULL,
    total_a bigint NOT NULL,
    written double precision NOT NULL,
    CONSTRAINT pair_sum_buckets_fit CHECK (((n <= '1152921504606846976'::bigint) AND (difference <= '1152921504606846976'::bigint) AND (squares_0 <= '1152921504606846976'::bigint) AND (squares_1 <= '1152921504606846976'::bigint) AND (cubes_0 <= '1152921504606846976'::bigint) AND (cubes_1 <= '1152921504606846976'::bigint) AND (cubes_2 <= '1152921504606846976'::bigint) AND (total_a <= '1152921504606846976'::bigint)))
)
WITH (fillfactor='70');
CREATE TABLE public.partitions (
    topic text NOT NULL,
    partition integer NOT NULL,
    "position" bigint NOT NULL,
    lag bigint NOT NULL,
    updated double precision NOT NULL
);
CREATE TABLE public.positions (
    scope text NOT NULL,
    source text NOT NULL,
    "position" bigint NOT NULL,
    detail json,
    experiment_hash bytea,
    updated double precision NOT NULL
);
CREATE TABLE public.rejects (
    id bigint NOT NULL,
    origin text NOT NULL,
    reason text NOT NULL,
    payload bytea NOT NULL,
    default_time double precision NOT NULL,
    default_experiment text NOT NULL,
    context json,
    size bigint NOT NULL,
    created double precision NOT NULL,
    unusable bytea,
    awaits bytea
);
CREATE SEQUENCE public.rejects_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.rejects_id_seq OWNED BY public.rejects.id;
CREATE TABLE public.requests (
    key_hash bytea NOT NULL,
    body_hash bytea NOT NULL,
    answer bytea,
    created double precision NOT NULL
);
CREATE TABLE public.results (
    experiment_hash bytea NOT NULL,
    period text NOT NULL,
    experiment text NOT NULL,
    revision bigint NOT NULL,
    fingerprint bytea,
    document bytea,
    sent boolean NOT NULL,
    published double precision NOT NULL
);
CREATE TABLE public.schemes (
    experiment_id integer NOT NULL,
    document bytea NOT NULL,
    recounted integer NOT NULL,
    cursor bytea
);
CREATE TABLE public.sheets (
    experiment_id integer NOT NULL,
    kind integer NOT NULL,
    measure integer NOT NULL,
    scope integer NOT NULL,
    resolution integer NOT NULL,
    segment integer NOT NULL,
    bucket bigint NOT NULL,
    stateful integer NOT NULL,
    written double precision NOT NULL,
    lines bytea NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.tokens (
    hash bytea NOT NULL,
    name text NOT NULL,
    can json NOT NULL,
    experiments json,
    created double precision NOT NULL,
    revoked double precision,
    live_name text
);
CREATE TABLE public.told (
    receiver text NOT NULL,
    incident text NOT NULL,
    times integer NOT NULL,
    severity text NOT NULL,
    acknowledged boolean NOT NULL
);
CREATE TABLE public.units (
    experiment_id integer NOT NULL,
    key bytea NOT NULL,
    state bytea NOT NULL,
    created double precision NOT NULL,
    updated double precision NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE public.unmatched_labels (
    experiment_id integer NOT NULL,
    stateful integer NOT NULL,
    n bigint NOT NULL,
    written double precision NOT NULL,
    CONSTRAINT unmatched_labels_fit CHECK ((n <= '1152921504606846976'::bigint))
);
ALTER TABLE ONLY public.commits ALTER COLUMN number SET DEFAULT nextval('public.commits_number_seq'::regclass);
ALTER TABLE ONLY public.decisions ALTER COLUMN id SET DEFAULT nextval('public.decisions_id_seq'::regclass);
ALTER TABLE ONLY public.deliveries ALTER COLUMN id SET DEFAULT nextval('public.deliveries_id_seq'::regclass);
ALTER TABLE ONLY public.due_examples ALTER COLUMN id SET DEFAULT nextval('public.due_examples_id_seq'::regclass);
ALTER TABLE ONLY public.experiments ALTER COLUMN id SET DEFAULT nextval('public.experiments_id_seq'::regclass);
ALTER TABLE ONLY public.gaps ALTER COLUMN id SET DEFAULT nextval('public.gaps_id_seq'::regclass);
ALTER TABLE ONLY public.rejects ALTER COLUMN id SET DEFAULT nextval('public.rejects_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0005');
INSERT INTO public.alert_notes VALUES (2, 'silent', 0, 1, '\x9299cd03e8ce6a1d7440ce6a1d744000cb0000000000000000cb0000000000000000cb0000000000000000cd03e8cb000000000000000099cd03e8ce6a1d7440ce6a1d744000cb0000000000000000cb0000000000000000cb0000000000000000cd03e8cb0000000000000000');
INSERT INTO public.alert_notes VALUES (2, 'silent', 0, 2, '\x9299cd03e8ce6a1d7440ce6a1d744000cb0000000000000000cb0000000000000000cb0000000000000000cd03e8cb000000000000000099cd03e8ce6a1d7440ce6a1d744000cb0000000000000000cb0000000000000000cb0000000000000000cd03e8cb0000000000000000');
INSERT INTO public.alert_notes VALUES (1, 'split_mismatch', 0, 0, '\x82a673686172657380a573696e6365d3ffffff36d5964000');
INSERT INTO public.alert_notes VALUES (2, 'split_mismatch', 0, 0, '\x82a673686172657380a573696e6365d3ffffff36d5964000');
INSERT INTO public.alert_notes VALUES (3, 'split_mismatch', 0, 0, '\x82a673686172657380a573696e6365d3ffffff36d5964000');
INSERT INTO public.alerts VALUES ('252556ff6371a4fb8094bef3', 2, '\x14d72801268839747d98eadb455479ad', 'canary', 'v2', NULL, 'v1', NULL, NULL, 'worse', '''v2'' is worse than ''v1'': -20.0 points (700/1,000 right, 70.00% against 900/1,000 right, 90.00%).', 'http://127.0.0.1:8420/?experiment=canary&baseline=v1&challenger=v2', '{"difference": -0.20000000000000007, "log_evidence": 56.85900180886524, "log_threshold": 2.995732273553991, "metric": "accuracy", "design": "independent", "challenger": {"successes": 700, "failures": 300}, "baseline": {"successes": 900, "failures": 100}, "baseline_guessed": true}', 1780315200, NULL, 'warning', '252556ff6371a4fb8094bef3', 'http://127.0.0.1:8420/?experiment=canary&baseline=v1&challenger=v2&model=v2#examples', NULL, NULL, NULL, NULL);
INSERT INTO public.bin_buckets VALUES (3, 0, 0, 0, 1, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 0, 0, 0, 2, 14, 1, 2, 0, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 0, 0, 0, 3, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 0, 0, 0, 4, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 0, 0, 0, 5, 14, 1, 2, 0, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 0, 0, 0, 6, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 60, 0, 1780315200, 1, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 60, 0, 1780315200, 2, 14, 1, 2, 0, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 60, 0, 1780315200, 3, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 60, 0, 1780315200, 4, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 60, 0, 1780315200, 5, 14, 1, 2, 0, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 60, 0, 1780315200, 6, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 3600, 0, 1780315200, 1, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 3600, 0, 1780315200, 2, 14, 1, 2, 0, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 3600, 0, 1780315200, 3, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 3600, 0, 1780315200, 4, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 3600, 0, 1780315200, 5, 14, 1, 2, 0, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 3600, 0, 1780315200, 6, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 86400, 0, 1780272000, 1, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 86400, 0, 1780272000, 2, 14, 1, 2, 0, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 86400, 0, 1780272000, 3, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 86400, 0, 1780272000, 4, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 86400, 0, 1780272000, 5, 14, 1, 2, 0, 0, 1780315200);
INSERT INTO public.bin_buckets VALUES (3, 86400, 0, 1780272000, 6, 14, 1, 1, 1, 0, 1780315200);
INSERT INTO public.checkpoints VALUES (2, '2:overall:1:617c4b63ee5e9101', 1780313400, '\x8100820282a6626c6f636b7383a6636c6f73656494cbc069000000000002cb408f400000000000cb4075400000000000cbc068fffffffffffea96f70656e5f73756d7398cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000aa6f70656e5f74696d65739400000000a573706c697485a76275636b65747301a66576656e7473cb409f400000000000aa6368616c6c656e676572cb408f400000000000a773717561726573cb407f400000000000a572616e6b73cb412e848000000000ff82a6626c6f636b7383a6636c6f73656494cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000a96f70656e5f73756d7398cb408f400000000000cb408c200000000000cb408c200000000000cb408c200000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000aa6f70656e5f74696d657394ce6a1d6630ce6a1d66300000a573706c697485a76275636b65747301a66576656e7473cb408f400000000000aa6368616c6c656e676572cb0000000000000000a773717561726573cb0000000000000000a572616e6b73cb0000000000000000');
INSERT INTO public.checkpoints VALUES (2, '2:overall:1:617c4b63ee5e9101', 1780314300, '\x8100820282a6626c6f636b7383a6636c6f73656494cbc069000000000002cb408f400000000000cb4075400000000000cbc068fffffffffffea96f70656e5f73756d7398cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000aa6f70656e5f74696d65739400000000a573706c697485a76275636b65747301a66576656e7473cb409f400000000000aa6368616c6c656e676572cb408f400000000000a773717561726573cb407f400000000000a572616e6b73cb412e848000000000ff82a6626c6f636b7383a6636c6f73656494cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000a96f70656e5f73756d7398cb408f400000000000cb408c200000000000cb408c200000000000cb408c200000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000aa6f70656e5f74696d657394ce6a1d6630ce6a1d66300000a573706c697485a76275636b65747301a66576656e7473cb408f400000000000aa6368616c6c656e676572cb0000000000000000a773717561726573cb0000000000000000a572616e6b73cb0000000000000000');
INSERT INTO public.checkpoints VALUES (2, '2:overall:1:617c4b63ee5e9101', 1780315200, '\x8100820282a6626c6f636b7383a6636c6f73656494cbc069000000000002cb408f400000000000cb4075400000000000cbc068fffffffffffea96f70656e5f73756d7398cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000aa6f70656e5f74696d65739400000000a573706c697485a76275636b65747301a66576656e7473cb409f400000000000aa6368616c6c656e676572cb408f400000000000a773717561726573cb407f400000000000a572616e6b73cb412e848000000000ff82a6626c6f636b7383a6636c6f73656494cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000a96f70656e5f73756d7398cb408f400000000000cb408c200000000000cb408c200000000000cb408c200000000000cb0000000000000000cb0000000000000000cb0000000000000000cb0000000000000000aa6f70656e5f74696d657394ce6a1d6630ce6a1d66300000a573706c697485a76275636b65747301a66576656e7473cb408f400000000000aa6368616c6c656e676572cb0000000000000000a773717561726573cb0000000000000000a572616e6b73cb0000000000000000');
INSERT INTO public.class_days VALUES (1, 1, 1776816000, 2, 0, 1, 0, 1776859200);
INSERT INTO public.class_days VALUES (1, 1, 1776816000, 2, 1, 0, 0, 1776859200);
INSERT INTO public.class_days VALUES (1, 1, 1780272000, 2, 1, 1, 0, 1780315200);
INSERT INTO public.commits VALUES (1, 5873413141927495247, 1798527961.0452628);
INSERT INTO public.commits VALUES (2, 1630642922313544298, 1798527961.145789);
INSERT INTO public.commits VALUES (3, 6010901972911783252, 1798527961.1499426);
INSERT INTO public.commits VALUES (4, 4131647896355150997, 1798527961.1675167);
INSERT INTO public.commits VALUES (5, 6266433994228830087, 1798527961.1912038);
INSERT INTO public.commits VALUES (6, 1811820048267792955, 1798527961.2021496);
INSERT INTO public.commits VALUES (7, 6308025565379682024, 1798527961.2189696);
INSERT INTO public.commits VALUES (8, 9034409619360210044, 1798527961.247647);
INSERT INTO public.commits VALUES (9, 8102528880671655534, 1798527961.2541583);
INSERT INTO public.commits VALUES (10, 8158304939567512597, 1798527961.2662575);
INSERT INTO public.commits VALUES (11, 3741265399169364405, 1798527961.284456);
INSERT INTO public.commits VALUES (12, 7862225389295040951, 1798527961.3029609);
INSERT INTO public.commits VALUES (13, 5414556601639919047, 1798527961.3155425);
INSERT INTO public.commits VALUES (14, 6074964319116159387, 1798527961.3274674);
INSERT INTO public.commits VALUES (15, 6672494447245394790, 1798527961.3381135);
INSERT INTO public.commits VALUES (16, 5565605679083717092, 1798527961.4182432);
INSERT INTO public.commits VALUES (17, 5689817883226750518, 1798527961.428613);
INSERT INTO public.commits VALUES (18, 5204074499497189951, 1798527961.4419982);
INSERT INTO public.commits VALUES (19, 4187733354760291495, 1798527961.5687652);
INSERT INTO public.commits VALUES (20, 1384723755869875662, 1798527961.6156907);
INSERT INTO public.commits VALUES (21, 9015602312913751512, 1798527961.6404982);
INSERT INTO public.commits VALUES (22, 8633494778356072012, 1798527961.6610963);
INSERT INTO public.commits VALUES (23, 7171940421882250562, 1798527961.7070951);
INSERT INTO public.commits VALUES (24, 2753871935850415854, 1798527961.7293115);
INSERT INTO public.commits VALUES (25, 1583644721477760299, 1798527961.748874);
INSERT INTO public.commits VALUES (26, 7719261358588307426, 1798527961.771682);
INSERT INTO public.commits VALUES (27, 1303703581180964292, 1798527961.8046951);
INSERT INTO public.comparisons VALUES ('canary', 'all', 'v1', 'v2', 2.7271352261173686e-30, NULL, 'worse', '2026-06-01 12:00:00+00', '\x14d72801268839747d98eadb455479ad', 0);
INSERT INTO public.comparisons VALUES ('default', 'all', 'A', 'B', 0.9134957866688797, 0.85546875, 'insufficient_data', '2026-06-01 12:00:00+00', '\xbd7a0a4b552d716509077fa95c28ab45', 0);
INSERT INTO public.comparisons VALUES ('graded', 'all', 'm0', 'm1', 0.8000000000000016, 0.75, 'insufficient_data', '2026-06-01 12:00:00+00', '\x415dd64b62a0efe1f29ae3d2669e0fdf', 0);
INSERT INTO public.comparisons VALUES ('graded', 'all', 'm0', 'm2', 0.5, 0.5, 'insufficient_data', '2026-06-01 12:00:00+00', '\x415dd64b62a0efe1f29ae3d2669e0fdf', 1);
INSERT INTO public.comparisons VALUES ('graded', 'all', 'm0', 'm3', 0.5, 0.5, 'insufficient_data', '2026-06-01 12:00:00+00', '\x415dd64b62a0efe1f29ae3d2669e0fdf', 2);
INSERT INTO public.comparisons VALUES ('graded', 'all', 'm0', 'm4', 0.8000000000000016, 0.75, 'insufficient_data', '2026-06-01 12:00:00+00', '\x415dd64b62a0efe1f29ae3d2669e0fdf', 3);
INSERT INTO public.comparisons VALUES ('graded', 'all', 'm0', 'm5', 0.5, 0.5, 'insufficient_data', '2026-06-01 12:00:00+00', '\x415dd64b62a0efe1f29ae3d2669e0fdf', 4);
INSERT INTO public.counters VALUES ('reject_bytes', -1, 135);
INSERT INTO public.counters VALUES ('reject_bytes', 1780315200, 135);
INSERT INTO public.counters VALUES ('rejected', -1, 1);
INSERT INTO public.counters VALUES ('rejected', 1780315200, 1);
INSERT INTO public.counters VALUES ('accepted', -1, 45);
INSERT INTO public.counters VALUES ('accepted', 1780315200, 30);
INSERT INTO public.decisions VALUES (1, 3, '{"action":"set","model":null,"at":"2026-06-01T12:00:00Z","by":"ci","note":"a first baseline","summary":"Changed the settings: baseline = \"m0\".","baseline":null,"forced":false,"gate":null,"from":null,"until":null,"changes":{"baseline":"m0"},"result":null}');
INSERT INTO public.deliveries VALUES (1, 'kafka', '\xbddd6e43c6b47c584d93e0ef33985020', '\x7b226964223a22323532353536666636333731613466623830393462656633222c226b696e64223a22776f727365222c227374617465223a22666972696e67222c227365766572697479223a227761726e696e67222c226578706572696d656e74223a2263616e617279222c226d6f64656c223a227632222c22626173656c696e65223a227631222c227365676d656e74223a6e756c6c2c2261626f7574223a6e756c6c2c226d657373616765223a222776322720697320776f727365207468616e20277631273a202d32302e3020706f696e747320283730302f312c3030302072696768742c2037302e30302520616761696e7374203930302f312c3030302072696768742c2039302e303025292e222c22737461727465645f6174223a22323032362d30362d30315431323a30303a30305a222c227265736f6c7665645f6174223a6e756c6c2c227265736f6c7574696f6e223a6e756c6c2c2264657461696c73223a7b22646966666572656e6365223a2d302e32303030303030303030303030303030372c226c6f675f65766964656e6365223a35362e38353930303138303838363532342c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c226d6574726963223a226163637572616379222c2264657369676e223a22696e646570656e64656e74222c226368616c6c656e676572223a7b22737563636573736573223a3730302c226661696c75726573223a3330307d2c22626173656c696e65223a7b22737563636573736573223a3930302c226661696c75726573223a3130307d2c22626173656c696e655f67756573736564223a747275657d2c226c696e6b223a22687474703a2f2f3132372e302e302e313a383432302f3f6578706572696d656e743d63616e61727926626173656c696e653d7631266368616c6c656e6765723d7632222c226578616d706c65735f6c696e6b223a22687474703a2f2f3132372e302e302e313a383432302f3f6578706572696d656e743d63616e61727926626173656c696e653d7631266368616c6c656e6765723d7632266d6f64656c3d7632236578616d706c6573222c22696e636964656e74223a22323532353536666636333731613466623830393462656633222c2261636b6e6f776c6564676564223a6e756c6c7d', 1780315200, 0, 1780315200, NULL);
INSERT INTO public.examples VALUES (1, '\x1240a4684403b160e6597a653a88f56c', '\x9a820197ce6a1d7440ce6a1d7440c3c0c0c0c00297ce6a1d7440ce6a1d7440c3c0c0c0c081019201ce6a1d7440c0c00000c0c0c0c2', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (1, '\x4129e2a8044a57ce7635fd6023661cd6', '\x9a820197ce6a1d7440ce6a1d7440c3c0c0c0c00297ce6a1d7440ce6a1d7440c2c0c0c0c081019201ce6a1d7440c0c00000c0c0c0c2', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (1, '\x6152bc863269f1d04b4d21185d6bb25e', '\x9a820197ce6a1d7440ce6a1d7440c2c0c0c0c00297ce6a1d7440ce6a1d7440c3c0c0c0c081019201ce6a1d7440c0c00000c0c0c0c2', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (1, '\xc33cedce35493fc82dfad8ee5206e23e', '\x9a820197ce6a1d7440ce6a1d7440c2c0c0c0c00297ce6a1d7440ce6a1d7440c3c0c0c0c081019201ce6a1d7440c0c00000c0c0c0c2', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (1, '\xc3585b60b755fb13e6e65a16d20f1230', '\x9a820197ce6a1d7440ce6a1d7440c2c0c0c0c00297ce6a1d7440ce6a1d7440c3c0c0c0c081019201ce6a1d7440c0c00000c0c0c0c2', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (1, '\xcea3878a334b240469d159ff840b6434', '\x9a820197ce6a1d7440ce6a1d7440c3c0c0c0c00297ce6a1d7440ce6a1d7440c3c0c0c0c081019201ce6a1d7440c0c00000c0c0c0c2', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (1, '\xd4c0473feca7a8da3a323d15ba6ed8a1', '\x9a820197ce6a1d7440ce6a1d7440c2c0c0c0c00297ce6a1d7440ce6a1d7440c2c0c0c0c081019201ce6a1d7440c0c00000c0c0c0c2', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (1, '\x47bb0992a836ed4f2eb3801a74fe3872', '\x', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (1, '\x5b5d21fc521904aafbb22b007424fd92', '\x9a810197ce6a1d7440ce6a1d7440c002c0c0c080c0c00000c0c0c0c2', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (3, '\x1240a4684403b160e6597a653a88f56c', '\x9a860197ce6a1d7440ce6a1d7440c2c0c0c083ff92cf91d46110a8e909dace6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb0000000000000000ce6a1d74400297ce6a1d7440ce6a1d7440c3c0c0c083ff92cf91d46110a8e909dace6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fc0000000000000ce6a1d74400397ce6a1d7440ce6a1d7440c3c0c0c083ff92cf91d46110a8e909dace6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fd0000000000000ce6a1d74400497ce6a1d7440ce6a1d7440c2c0c0c083ff92cf91d46110a8e909dace6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fd8000000000000ce6a1d74400597ce6a1d7440ce6a1d7440c3c0c0c083ff92cf91d46110a8e909dace6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fe0000000000000ce6a1d74400697ce6a1d7440ce6a1d7440c3c0c0c083ff92cf91d46110a8e909dace6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fe4000000000000ce6a1d744081019201ce6a1d7440c0c00000c0c0c0c3', 1780315200, 1780315200);
INSERT INTO public.examples VALUES (3, '\xcea3878a334b240469d159ff840b6434', '\x9a860197ce6a1d7440ce6a1d7440c3c0c0c083ff92cf53199585bddea28ece6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb0000000000000000ce6a1d74400297ce6a1d7440ce6a1d7440c3c0c0c083ff92cf53199585bddea28ece6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fc0000000000000ce6a1d74400397ce6a1d7440ce6a1d7440c2c0c0c083ff92cf53199585bddea28ece6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fd0000000000000ce6a1d74400497ce6a1d7440ce6a1d7440c3c0c0c083ff92cf53199585bddea28ece6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fd8000000000000ce6a1d74400597ce6a1d7440ce6a1d7440c3c0c0c083ff92cf53199585bddea28ece6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fe0000000000000ce6a1d74400697ce6a1d7440ce6a1d7440c2c0c0c083ff92cf53199585bddea28ece6a1d7440fd92cb3fe6666666666666ce6a1d74400292cb3fe4000000000000ce6a1d744081019201ce6a1d7440c0c00000c0c0c0c3', 1780315200, 1780315200);
INSERT INTO public.experiments VALUES (1, '\xbd7a0a4b552d716509077fa95c28ab45', 'default', 1776859200, 1780315200, 5, 1776859200, 0, 1776859260, NULL, 0);
INSERT INTO public.experiments VALUES (3, '\x415dd64b62a0efe1f29ae3d2669e0fdf', 'graded', 1780315200, 1780315200, 2, 1780315200, 0, NULL, NULL, 1);
INSERT INTO public.experiments VALUES (2, '\x14d72801268839747d98eadb455479ad', 'canary', 1780315200, 1780315200, 2, NULL, 1, NULL, NULL, 0);
INSERT INTO public.kept_examples VALUES (1, 1, '\x819300c2c29493ce6a1d7440ce6a1d7440a13393ce6a1d7440ce6a1d7440a13493ce6a1d7440ce6a1d7440a13593ce6a1d7440ce6a1d7440a136');
INSERT INTO public.kept_examples VALUES (1, 2, '\x829300c2c29193ce6a1d7440ce6a1d7440a1369300c2c39193ce6a1d7440ce6a1d7440a132');
INSERT INTO public.kept_examples VALUES (3, 1, '\x829300c2c29193ce6a1d7440ce6a1d7440a1309302c2c29293ce6a1d7440ce6a1d7440a13093ce6a1d7440ce6a1d7440a131');
INSERT INTO public.kept_examples VALUES (3, 2, '\x819302c2c29293ce6a1d7440ce6a1d7440a13093ce6a1d7440ce6a1d7440a131');
INSERT INTO public.kept_examples VALUES (3, 3, '\x829300c2c39193ce6a1d7440ce6a1d7440a1319302c2c29293ce6a1d7440ce6a1d7440a13093ce6a1d7440ce6a1d7440a131');
INSERT INTO public.kept_examples VALUES (3, 4, '\x829300c2c29193ce6a1d7440ce6a1d7440a1309302c2c29293ce6a1d7440ce6a1d7440a13093ce6a1d7440ce6a1d7440a131');
INSERT INTO public.kept_examples VALUES (3, 6, '\x819300c2c39193ce6a1d7440ce6a1d7440a131');
INSERT INTO public.layers VALUES ('\x415dd64b62a0efe1f29ae3d2669e0fdf', 'decided', 'graded', '{"settings":{"baseline":"m0"}}');
INSERT INTO public.layers VALUES ('\xcae66941d9efbd404e4d88758ea67670', 'file', '', '{}');
INSERT INTO public.leases VALUES ('publisher', '317f5e5eacc31b53', 1, 1780315215);
INSERT INTO public.meta VALUES ('id', '88b5f9a08d5a0dd8');
INSERT INTO public.metric_terms VALUES (3, 0, 2, 'helpful', 1, 0, 1, 1, 0, 1, 0);
INSERT INTO public.model_buckets VALUES (1, 0, 0, 0, 1, 0, 4, 3, 1, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 60, 0, 1776859200, 1, 0, 4, 3, 1, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 60, 0, 1776859200, 1, 1, 0, 0, 0, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 60, 0, 1776859200, 2, 0, 5, 2, 0, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 60, 0, 1776859200, 2, 1, 0, 0, 0, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 3600, 0, 1776859200, 1, 0, 4, 3, 1, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 3600, 0, 1776859200, 1, 1, 0, 0, 0, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 3600, 0, 1776859200, 2, 0, 5, 2, 0, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 3600, 0, 1776859200, 2, 1, 0, 0, 0, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 86400, 0, 1776816000, 1, 0, 4, 3, 1, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 86400, 0, 1776816000, 1, 1, 0, 0, 0, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 86400, 0, 1776816000, 2, 0, 5, 2, 0, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 86400, 0, 1776816000, 2, 1, 0, 0, 0, 1776859200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 0, 0, 0, 2, 1, 5, 2, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 0, 1, 0, 1, 1, 3, 4, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 0, 1, 0, 2, 1, 5, 2, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 60, 0, 1780315200, 2, 1, 5, 2, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 3600, 0, 1780315200, 2, 1, 5, 2, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 3600, 1, 1780315200, 1, 1, 3, 4, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 3600, 1, 1780315200, 2, 1, 5, 2, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 86400, 0, 1780272000, 2, 1, 5, 2, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 86400, 1, 1780272000, 1, 1, 3, 4, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 86400, 1, 1780272000, 2, 1, 5, 2, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 0, 0, 0, 1, 1, 3, 4, 1, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 0, 0, 0, 2, 0, 9, 3, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 60, 0, 1780315200, 1, 1, 3, 4, 1, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 60, 0, 1780315200, 2, 0, 4, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 3600, 0, 1780315200, 1, 1, 3, 4, 1, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 3600, 0, 1780315200, 2, 0, 4, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 86400, 0, 1780272000, 1, 1, 3, 4, 1, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (1, 86400, 0, 1780272000, 2, 0, 4, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (2, 0, 0, 0, 1, 0, 900, 100, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (2, 60, 0, 1780311600, 1, 0, 900, 100, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (2, 3600, 0, 1780311600, 1, 0, 900, 100, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (2, 86400, 0, 1780272000, 1, 0, 900, 100, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (2, 0, 0, 0, 2, 0, 700, 300, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (2, 60, 0, 1780311600, 2, 0, 700, 300, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (2, 3600, 0, 1780311600, 2, 0, 700, 300, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (2, 86400, 0, 1780272000, 2, 0, 700, 300, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 0, 0, 0, 1, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 0, 0, 0, 2, 1, 2, 0, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 0, 0, 0, 3, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 0, 0, 0, 4, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 0, 0, 0, 5, 1, 2, 0, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 0, 0, 0, 6, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 60, 0, 1780315200, 1, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 60, 0, 1780315200, 2, 1, 2, 0, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 60, 0, 1780315200, 3, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 60, 0, 1780315200, 4, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 60, 0, 1780315200, 5, 1, 2, 0, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 60, 0, 1780315200, 6, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 3600, 0, 1780315200, 1, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 3600, 0, 1780315200, 2, 1, 2, 0, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 3600, 0, 1780315200, 3, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 3600, 0, 1780315200, 4, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 3600, 0, 1780315200, 5, 1, 2, 0, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 3600, 0, 1780315200, 6, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 86400, 0, 1780272000, 1, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 86400, 0, 1780272000, 2, 1, 2, 0, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 86400, 0, 1780272000, 3, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 86400, 0, 1780272000, 4, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 86400, 0, 1780272000, 5, 1, 2, 0, 0, 1780315200, 0, 0);
INSERT INTO public.model_buckets VALUES (3, 86400, 0, 1780272000, 6, 1, 1, 1, 0, 1780315200, 0, 0);
INSERT INTO public.names VALUES (1, 'model', 1, '', 'A');
INSERT INTO public.names VALUES (1, 'model', 2, '', 'B');
INSERT INTO public.names VALUES (1, 'class', 2, '', 'cat');
INSERT INTO public.names VALUES (1, 'segment', 1, 'country', 'DE');
INSERT INTO public.names VALUES (2, 'model', 1, '', 'v1');
INSERT INTO public.names VALUES (2, 'model', 2, '', 'v2');
INSERT INTO public.names VALUES (3, 'model', 1, '', 'm0');
INSERT INTO public.names VALUES (3, 'segment', 1, 'country', 'DE');
INSERT INTO public.names VALUES (3, 'model', 2, '', 'm1');
INSERT INTO public.names VALUES (3, 'model', 3, '', 'm2');
INSERT INTO public.names VALUES (3, 'model', 4, '', 'm3');
INSERT INTO public.names VALUES (3, 'model', 5, '', 'm4');
INSERT INTO public.names VALUES (3, 'model', 6, '', 'm5');
INSERT INTO public.pair_buckets VALUES (1, 0, 0, 0, 1, 2, 0, 3, 1, 2, 1, 1776859200);
INSERT INTO public.pair_buckets VALUES (1, 3600, 0, 1776859200, 1, 2, 0, 3, 1, 2, 1, 1776859200);
INSERT INTO public.pair_buckets VALUES (1, 3600, 0, 1776859200, 1, 2, 1, 0, 0, 0, 0, 1776859200);
INSERT INTO public.pair_buckets VALUES (1, 86400, 0, 1776816000, 1, 2, 0, 3, 1, 2, 1, 1776859200);
INSERT INTO public.pair_buckets VALUES (1, 86400, 0, 1776816000, 1, 2, 1, 0, 0, 0, 0, 1776859200);
INSERT INTO public.pair_buckets VALUES (1, 0, 0, 0, 1, 2, 1, 2, 1, 3, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (1, 0, 1, 0, 1, 2, 1, 2, 1, 3, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (1, 60, 0, 1780315200, 1, 2, 1, 2, 1, 3, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (1, 3600, 0, 1780315200, 1, 2, 1, 2, 1, 3, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (1, 3600, 1, 1780315200, 1, 2, 1, 2, 1, 3, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (1, 86400, 0, 1780272000, 1, 2, 1, 2, 1, 3, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (1, 86400, 1, 1780272000, 1, 2, 1, 2, 1, 3, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 1, 2, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 1, 3, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 1, 4, 1, 1, 0, 0, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 1, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 1, 6, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 2, 3, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 2, 4, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 2, 5, 1, 2, 0, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 2, 6, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 3, 4, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 3, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 3, 6, 1, 1, 0, 0, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 4, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 4, 6, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 0, 0, 0, 5, 6, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 1, 2, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 1, 3, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 1, 4, 1, 1, 0, 0, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 1, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 1, 6, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 2, 3, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 2, 4, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 2, 5, 1, 2, 0, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 2, 6, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 3, 4, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 3, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 3, 6, 1, 1, 0, 0, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 4, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 4, 6, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 60, 0, 1780315200, 5, 6, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 1, 2, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 1, 3, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 1, 4, 1, 1, 0, 0, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 1, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 1, 6, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 2, 3, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 2, 4, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 2, 5, 1, 2, 0, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 2, 6, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 3, 4, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 3, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 3, 6, 1, 1, 0, 0, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 4, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 4, 6, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 3600, 0, 1780315200, 5, 6, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 1, 2, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 1, 3, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 1, 4, 1, 1, 0, 0, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 1, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 1, 6, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 2, 3, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 2, 4, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 2, 5, 1, 2, 0, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 2, 6, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 3, 4, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 3, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 3, 6, 1, 1, 0, 0, 1, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 4, 5, 1, 1, 0, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 4, 6, 1, 0, 1, 1, 0, 1780315200);
INSERT INTO public.pair_buckets VALUES (3, 86400, 0, 1780272000, 5, 6, 1, 1, 1, 0, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 1, 2, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 1, 3, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 1, 4, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 1, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 1, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 2, 3, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 2, 4, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 2, 5, 1, 2, 0, 0, 0, 0, 0, 0, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 2, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 3, 4, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 3, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 3, 6, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 4, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 4, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 0, 0, 0, 5, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 1, 2, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 1, 3, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 1, 4, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 1, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 1, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 2, 3, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 2, 4, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 2, 5, 1, 2, 0, 0, 0, 0, 0, 0, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 2, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 3, 4, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 3, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 3, 6, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 4, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 4, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 5, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 1, 2, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 1, 3, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 1, 4, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 1, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 1, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 2, 3, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 2, 4, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 2, 5, 1, 2, 0, 0, 0, 0, 0, 0, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 2, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 3, 4, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 3, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 3, 6, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 4, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 4, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 5, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 1, 2, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 1, 3, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 1, 4, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 1, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 1, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 2, 3, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 2, 4, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 2, 5, 1, 2, 0, 0, 0, 0, 0, 0, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 2, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 3, 4, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 3, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 3, 6, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 4, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 4, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 5, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 1, 2, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 1, 3, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 1, 4, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 1, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 1, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 2, 3, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 2, 4, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 2, 5, 1, 2, 0, 0, 0, 0, 0, 0, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 2, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 3, 4, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 3, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 3, 6, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 4, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 4, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 0, 0, 0, 5, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 1, 2, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 1, 3, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 1, 4, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 1, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 1, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 2, 3, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 2, 4, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 2, 5, 1, 2, 0, 0, 0, 0, 0, 0, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 2, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 3, 4, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 3, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 3, 6, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 4, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 4, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 5, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 1, 2, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 1, 3, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 1, 4, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 1, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 1, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 2, 3, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 2, 4, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 2, 5, 1, 2, 0, 0, 0, 0, 0, 0, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 2, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 3, 4, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 3, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 3, 6, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 4, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 4, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 5, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 1, 2, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 1, 3, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 1, 4, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 1, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 1, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 2, 3, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 2, 4, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 2, 5, 1, 2, 0, 0, 0, 0, 0, 0, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 2, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 3, 4, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 3, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 3, 6, 1, 2, 0, 0, 0, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 4, 5, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 4, 6, 1, 2, 0, 17536, 121124, 0, 0, 0, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 5, 6, 1, 2, -63000, 8768, 60562, -46592, -39580, -58218, 126000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 1, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 1, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 1, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 1, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 1, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 2, 3, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 2, 4, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 2, 5, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 2, 6, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 3, 4, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 3, 5, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 3, 6, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 4, 5, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 4, 6, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 0, 0, 0, 5, 6, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 1, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 1, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 1, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 1, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 1, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 2, 3, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 2, 4, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 2, 5, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 2, 6, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 3, 4, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 3, 5, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 3, 6, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 4, 5, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 4, 6, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 5, 6, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 1, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 1, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 1, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 1, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 1, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 2, 3, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 2, 4, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 2, 5, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 2, 6, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 3, 4, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 3, 5, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 3, 6, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 4, 5, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 4, 6, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 5, 6, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 1, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 1, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 1, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 1, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 1, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 2, 3, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 2, 4, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 2, 5, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 2, 6, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 3, 4, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 3, 5, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 3, 6, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 4, 5, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 4, 6, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 5, 6, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 1, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 1, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 1, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 1, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 1, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 2, 3, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 2, 4, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 2, 5, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 2, 6, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 3, 4, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 3, 5, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 3, 6, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 4, 5, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 4, 6, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 0, 0, 0, 5, 6, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 1, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 1, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 1, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 1, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 1, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 2, 3, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 2, 4, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 2, 5, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 2, 6, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 3, 4, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 3, 5, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 3, 6, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 4, 5, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 4, 6, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 5, 6, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 1, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 1, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 1, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 1, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 1, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 2, 3, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 2, 4, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 2, 5, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 2, 6, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 3, 4, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 3, 5, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 3, 6, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 4, 5, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 4, 6, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 5, 6, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 63000, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 1, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 1, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 1, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 1, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 1, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 2, 3, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 2, 4, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 2, 5, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 2, 6, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 15750, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 3, 4, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 3, 5, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 3, 6, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 31500, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 4, 5, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 4, 6, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 47250, 1780315200);
INSERT INTO public.pair_sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 5, 6, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 63000, 1780315200);
INSERT INTO public.positions VALUES ('kafka:events', 'id/0', 14, NULL, NULL, 1780315200);
INSERT INTO public.rejects VALUES (1, 'test, event 3', 'model is missing', '\x7b7d', 1780315200, 'default', NULL, 135, 1780315200, NULL, NULL);
INSERT INTO public.results VALUES ('\x14d72801268839747d98eadb455479ad', 'all', 'canary', 1780315200000, '\x5d4e37c60fb0f4d4342e7af05ff92b8e', '\x7b22736368656d61223a312c226578706572696d656e74223a2263616e617279222c2277696e646f77223a22616c6c222c227365676d656e74223a6e756c6c2c2261735f6f66223a22323032362d30362d30315431323a30303a30305a222c227265766973696f6e223a313738303331353230303030302c2266726f6d223a6e756c6c2c22756e74696c223a6e756c6c2c22626173656c696e65223a227631222c22746f6c6572616e6365223a302e30312c226c6576656c223a302e39352c226d6f64656c73223a7b227631223a7b22737563636573736573223a3930302c226661696c75726573223a3130302c2270656e64696e67223a302c2265787069726564223a302c22636f766572616765223a312e302c22616c706861223a3930312e302c2262657461223a3130312e302c226d6c65223a302e392c226d6170223a302e392c226d65616e223a302e383939323031353936383036333837322c22696e74657276616c223a5b302e383739383330383730313234313339342c302e393137303633363031353034313832325d2c2270726f625f62657374223a312e302c22756e757361626c65223a302c22756e697473223a6e756c6c2c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b5d2c226175646974223a6e756c6c7d2c227632223a7b22737563636573736573223a3730302c226661696c75726573223a3330302c2270656e64696e67223a302c2265787069726564223a302c22636f766572616765223a312e302c22616c706861223a3730312e302c2262657461223a3330312e302c226d6c65223a302e372c226d6170223a302e372c226d65616e223a302e363939363030373938343033313933362c22696e74657276616c223a5b302e363730383630343538393336323533392c302e373237353836343334393633313839395d2c2270726f625f62657374223a322e37323731333532323631313733363836652d33302c22756e757361626c65223a302c22756e697473223a6e756c6c2c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b5d2c226175646974223a6e756c6c7d7d2c22636f6d70617269736f6e73223a5b7b22626173656c696e65223a227631222c226368616c6c656e676572223a227632222c22636f6e666964656e6365223a322e37323731333532323631313733363836652d33302c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a2d302e31393936303037393834303331393336372c22696e74657276616c223a5b2d302e32333335383235353036313538383733372c2d302e31363536393239323833323833353637385d7d2c2265787065637465645f6c6f7373223a302e313939363030373938343033313933362c22706169726564223a6e756c6c2c2264657369676e223a22696e646570656e64656e74222c2276657264696374223a22776f727365222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a747275652c2265766964656e6365223a7b226c6f675f626574746572223a2d332e3133343832383933343633373235342c226c6f675f776f727365223a35362e38353930303138303838363532342c226c6f675f6e6f6e5f696e666572696f72223a2d332e3039393334373835303232383232312c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a2d302e32303030303030303030303030303030372c22696e74657276616c223a5b2d302e323631363734303536393735363434352c2d302e31343239353335313839323732323437325d2c2270726f6772657373223a312e302c226c6162656c735f6e6565646564223a307d2c2273616d706c6564223a6e756c6c2c22706572223a226576656e74222c22686561646c696e65223a22763120697320626574746572207468616e20763220776974682070726f626162696c697479203e302e393939393b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202b31362e3620616e64202b32332e342070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a22566572646963743a20763220697320776f727365207468616e2076312e227d5d2c22756e6d6174636865645f6c6162656c73223a7b2277616974696e67223a302c2265787069726564223a307d2c227761726e696e6773223a5b5d2c226d6574726963223a226163637572616379222c226d657472696373223a7b226163637572616379223a7b22626574746572223a22686967686572222c22746f6c6572616e6365223a302e30312c22726f6c65223a226d61696e222c2270657263656e74223a747275652c22636f6d706c6574655f66726f6d223a6e756c6c2c226d6f64656c73223a7b227631223a7b22636f756e74223a313030302c2276616c7565223a302e392c22696e74657276616c223a5b302e383739383330383730313234313339342c302e393137303633363031353034313832325d2c22636c6970706564223a307d2c227632223a7b22636f756e74223a313030302c2276616c7565223a302e372c22696e74657276616c223a5b302e363730383630343538393336323533392c302e373237353836343334393633313839395d2c22636c6970706564223a307d7d2c22636f6d70617269736f6e73223a5b7b22626173656c696e65223a227631222c226368616c6c656e676572223a227632222c22636f6e666964656e6365223a322e37323731333532323631313733363836652d33302c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a2d302e31393936303037393834303331393336372c22696e74657276616c223a5b2d302e32333335383235353036313538383733372c2d302e31363536393239323833323833353637385d7d2c2265787065637465645f6c6f7373223a302e313939363030373938343033313933362c22706169726564223a6e756c6c2c2264657369676e223a22696e646570656e64656e74222c2276657264696374223a22776f727365222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a747275652c2265766964656e6365223a7b226c6f675f626574746572223a2d332e3133343832383933343633373235342c226c6f675f776f727365223a35362e38353930303138303838363532342c226c6f675f6e6f6e5f696e666572696f72223a2d332e3039393334373835303232383232312c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a2d302e32303030303030303030303030303030372c22696e74657276616c223a5b2d302e323631363734303536393735363434352c2d302e31343239353335313839323732323437325d2c2270726f6772657373223a312e302c226c6162656c735f6e6565646564223a307d2c2273616d706c6564223a6e756c6c2c22706572223a226576656e74222c22686561646c696e65223a22763120697320626574746572207468616e20763220776974682070726f626162696c697479203e302e393939393b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202b31362e3620616e64202b32332e342070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a22566572646963743a20763220697320776f727365207468616e2076312e227d5d7d7d2c22686561646c696e65223a22566572646963743a20763220697320776f727365207468616e2076312e227d', false, 1780315200);
INSERT INTO public.results VALUES ('\xbd7a0a4b552d716509077fa95c28ab45', 'all', 'default', 1780315200000, '\xccf5564a75688f5f92d0eea50a661a12', '\x7b22736368656d61223a312c226578706572696d656e74223a2264656661756c74222c2277696e646f77223a22616c6c222c227365676d656e74223a6e756c6c2c2261735f6f66223a22323032362d30362d30315431323a30303a30305a222c227265766973696f6e223a313738303331353230303030302c2266726f6d223a6e756c6c2c22756e74696c223a6e756c6c2c22626173656c696e65223a2241222c22746f6c6572616e6365223a302e30312c226c6576656c223a302e39352c226d6f64656c73223a7b2241223a7b22737563636573736573223a372c226661696c75726573223a372c2270656e64696e67223a312c2265787069726564223a312c22636f766572616765223a302e3837352c22616c706861223a382e302c2262657461223a382e302c226d6c65223a302e352c226d6170223a302e352c226d65616e223a302e352c22696e74657276616c223a5b302e32363538363133343732373733393636332c302e373334313338363532373232363033345d2c2270726f625f62657374223a302e30383635303432313333333131323033352c22756e757361626c65223a302c22756e697473223a6e756c6c2c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b5d2c226175646974223a6e756c6c7d2c2242223a7b22737563636573736573223a31342c226661696c75726573223a352c2270656e64696e67223a302c2265787069726564223a302c22636f766572616765223a312e302c22616c706861223a31352e302c2262657461223a362e302c226d6c65223a302e373336383432313035323633313537392c226d6170223a302e373336383432313035323633313537392c226d65616e223a302e373134323835373134323835373134332c22696e74657276616c223a5b302e353038393534313238323932303432322c302e383831303638343039353934323732345d2c2270726f625f62657374223a302e393133343935373836363638383739372c22756e757361626c65223a302c22756e697473223a6e756c6c2c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b5d2c226175646974223a6e756c6c7d7d2c22636f6d70617269736f6e73223a5b7b22626173656c696e65223a2241222c226368616c6c656e676572223a2242222c22636f6e666964656e6365223a302e393133343935373836363638383739372c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e323134323835373134323835373134332c22696e74657276616c223a5b2d302e30393434333136343237353036363535382c302e353039313231383539343234373631335d7d2c2265787065637465645f6c6f7373223a302e303036323638383730313733323038343838352c22706169726564223a7b22626f7468223a352c22626173656c696e655f6f6e6c79223a322c226368616c6c656e6765725f6f6e6c79223a352c226e656974686572223a322c22636f6e666964656e6365223a302e38353534363837352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e31363636363636363636363636363636362c22696e74657276616c223a5b2d302e31353033383439363534333331323936352c302e343639333331353535303834393532375d7d2c2265787065637465645f6c6f7373223a302e3031323336393739313636363636363535392c22636f756e74223a31347d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e32393739323131333935333530373230342c226c6f675f776f727365223a2d302e343531303735313131323730313030382c226c6f675f6e6f6e5f696e666572696f72223a302e333235313338303932363939323331312c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e32313432383537313432383537313432372c22696e74657276616c223a5b2d302e343533373430353231313837363630342c302e373333343530303137393232323030315d2c2270726f6772657373223a302e30393934343835313935333733303539352c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a226576656e74222c22686561646c696e65223a224220697320626574746572207468616e204120776974682070726f626162696c69747920302e383535353b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d31352e3020616e64202b34362e392070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a2042206f7220412068617320746f6f206665772073636f726564206576656e74732e227d5d2c22756e6d6174636865645f6c6162656c73223a7b2277616974696e67223a302c2265787069726564223a307d2c227761726e696e6773223a5b5d2c226d6574726963223a226163637572616379222c226d657472696373223a7b226163637572616379223a7b22626574746572223a22686967686572222c22746f6c6572616e6365223a302e30312c22726f6c65223a226d61696e222c2270657263656e74223a747275652c22636f6d706c6574655f66726f6d223a6e756c6c2c226d6f64656c73223a7b2241223a7b22636f756e74223a31342c2276616c7565223a302e352c22696e74657276616c223a5b302e32363538363133343732373733393636332c302e373334313338363532373232363033345d2c22636c6970706564223a307d2c2242223a7b22636f756e74223a31392c2276616c7565223a302e373336383432313035323633313537392c22696e74657276616c223a5b302e353038393534313238323932303432322c302e383831303638343039353934323732345d2c22636c6970706564223a307d7d2c22636f6d70617269736f6e73223a5b7b22626173656c696e65223a2241222c226368616c6c656e676572223a2242222c22636f6e666964656e6365223a302e393133343935373836363638383739372c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e323134323835373134323835373134332c22696e74657276616c223a5b2d302e30393434333136343237353036363535382c302e353039313231383539343234373631335d7d2c2265787065637465645f6c6f7373223a302e303036323638383730313733323038343838352c22706169726564223a7b22626f7468223a352c22626173656c696e655f6f6e6c79223a322c226368616c6c656e6765725f6f6e6c79223a352c226e656974686572223a322c22636f6e666964656e6365223a302e38353534363837352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e31363636363636363636363636363636362c22696e74657276616c223a5b2d302e31353033383439363534333331323936352c302e343639333331353535303834393532375d7d2c2265787065637465645f6c6f7373223a302e3031323336393739313636363636363535392c22636f756e74223a31347d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e32393739323131333935333530373230342c226c6f675f776f727365223a2d302e343531303735313131323730313030382c226c6f675f6e6f6e5f696e666572696f72223a302e333235313338303932363939323331312c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e32313432383537313432383537313432372c22696e74657276616c223a5b2d302e343533373430353231313837363630342c302e373333343530303137393232323030315d2c2270726f6772657373223a302e30393934343835313935333733303539352c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a226576656e74222c22686561646c696e65223a224220697320626574746572207468616e204120776974682070726f626162696c69747920302e383535353b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d31352e3020616e64202b34362e392070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a2042206f7220412068617320746f6f206665772073636f726564206576656e74732e227d5d7d7d2c22686561646c696e65223a224220697320626574746572207468616e204120776974682070726f626162696c69747920302e383535353b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d31352e3020616e64202b34362e392070657263656e7461676520706f696e7473202839352520696e74657276616c292e227d', false, 1780315200);
INSERT INTO public.results VALUES ('\x415dd64b62a0efe1f29ae3d2669e0fdf', 'all', 'graded', 1780315200000, '\x8ae83d0f914ec5a800a51d7f986236fc', '\x7b22736368656d61223a312c226578706572696d656e74223a22677261646564222c2277696e646f77223a22616c6c222c227365676d656e74223a6e756c6c2c2261735f6f66223a22323032362d30362d30315431323a30303a30305a222c227265766973696f6e223a313738303331353230303030302c2266726f6d223a6e756c6c2c22756e74696c223a6e756c6c2c22626173656c696e65223a226d30222c22746f6c6572616e6365223a302e30312c226c6576656c223a302e39352c226d6f64656c73223a7b226d30223a7b22737563636573736573223a312c226661696c75726573223a312c2270656e64696e67223a302c2265787069726564223a302c22636f766572616765223a312e302c22616c706861223a322e302c2262657461223a322e302c226d6c65223a302e352c226d6170223a302e352c226d65616e223a302e352c22696e74657276616c223a5b302e30393432393933323430353032343631392c302e393035373030363735393439373533385d2c2270726f625f62657374223a302e30353836383334373333393033323430342c22756e757361626c65223a302c22756e697473223a322c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b7b226365727461696e7479223a5b302e372c302e37355d2c22737563636573736573223a312c226661696c75726573223a312c2270656e64696e67223a307d5d2c226175646974223a6e756c6c7d2c226d31223a7b22737563636573736573223a322c226661696c75726573223a302c2270656e64696e67223a302c2265787069726564223a302c22636f766572616765223a312e302c22616c706861223a332e302c2262657461223a312e302c226d6c65223a312e302c226d6170223a312e302c226d65616e223a302e37352c22696e74657276616c223a5b302e32393234303137373338323132383637342c302e393931353936323431333430333837345d2c2270726f625f62657374223a302e3338323633333035333231393335322c22756e757361626c65223a302c22756e697473223a322c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b7b226365727461696e7479223a5b302e372c302e37355d2c22737563636573736573223a322c226661696c75726573223a302c2270656e64696e67223a307d5d2c226175646974223a6e756c6c7d2c226d32223a7b22737563636573736573223a312c226661696c75726573223a312c2270656e64696e67223a302c2265787069726564223a302c22636f766572616765223a312e302c22616c706861223a322e302c2262657461223a322e302c226d6c65223a302e352c226d6170223a302e352c226d65616e223a302e352c22696e74657276616c223a5b302e30393432393933323430353032343631392c302e393035373030363735393439373533385d2c2270726f625f62657374223a302e30353836383334373333393033323430342c22756e757361626c65223a302c22756e697473223a322c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b7b226365727461696e7479223a5b302e372c302e37355d2c22737563636573736573223a312c226661696c75726573223a312c2270656e64696e67223a307d5d2c226175646974223a6e756c6c7d2c226d33223a7b22737563636573736573223a312c226661696c75726573223a312c2270656e64696e67223a302c2265787069726564223a302c22636f766572616765223a312e302c22616c706861223a322e302c2262657461223a322e302c226d6c65223a302e352c226d6170223a302e352c226d65616e223a302e352c22696e74657276616c223a5b302e30393432393933323430353032343631392c302e393035373030363735393439373533385d2c2270726f625f62657374223a302e30353836383334373333393033323430342c22756e757361626c65223a302c22756e697473223a322c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b7b226365727461696e7479223a5b302e372c302e37355d2c22737563636573736573223a312c226661696c75726573223a312c2270656e64696e67223a307d5d2c226175646974223a6e756c6c7d2c226d34223a7b22737563636573736573223a322c226661696c75726573223a302c2270656e64696e67223a302c2265787069726564223a302c22636f766572616765223a312e302c22616c706861223a332e302c2262657461223a312e302c226d6c65223a312e302c226d6170223a312e302c226d65616e223a302e37352c22696e74657276616c223a5b302e32393234303137373338323132383637342c302e393931353936323431333430333837345d2c2270726f625f62657374223a302e3338323633333035333231393335322c22756e757361626c65223a302c22756e697473223a322c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b7b226365727461696e7479223a5b302e372c302e37355d2c22737563636573736573223a322c226661696c75726573223a302c2270656e64696e67223a307d5d2c226175646974223a6e756c6c7d2c226d35223a7b22737563636573736573223a312c226661696c75726573223a312c2270656e64696e67223a302c2265787069726564223a302c22636f766572616765223a312e302c22616c706861223a322e302c2262657461223a322e302c226d6c65223a302e352c226d6170223a302e352c226d65616e223a302e352c22696e74657276616c223a5b302e30393432393933323430353032343631392c302e393035373030363735393439373533385d2c2270726f625f62657374223a302e30353836383334373333393033323430342c22756e757361626c65223a302c22756e697473223a322c2272657469726564223a66616c73652c22657374696d61746564223a6e756c6c2c2263616c6962726174696f6e223a5b7b226365727461696e7479223a5b302e372c302e37355d2c22737563636573736573223a312c226661696c75726573223a312c2270656e64696e67223a307d5d2c226175646974223a6e756c6c7d7d2c22636f6d70617269736f6e73223a5b7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d31222c22636f6e666964656e6365223a302e383030303030303030303030303031362c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e32352c22696e74657276616c223a5b2d302e333631383237303633343833393435392c302e373831313634363839393631393637325d7d2c2265787065637465645f6c6f7373223a302e303335373134323835373134323836322c22706169726564223a7b22626f7468223a312c22626173656c696e655f6f6e6c79223a302c226368616c6c656e6765725f6f6e6c79223a312c226e656974686572223a302c22636f6e666964656e6365223a302e37352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e31363636363636363636363636363636362c22696e74657276616c223a5b2d302e333639303432363535353139383035392c302e363631363636333539303839323135385d7d2c2265787065637465645f6c6f7373223a302e30343136363636363636363636363636322c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e3135303839323532363831323139332c226c6f675f776f727365223a2d302e31373737373739303334343632393039362c226c6f675f6e6f6e5f696e666572696f72223a302e31353536343739353535373936303739382c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e352c22696e74657276616c223a5b2d302e393431303835363439373237353936362c302e393937333533373735393936303032355d2c2270726f6772657373223a302e303530333639313632383733353530362c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3120697320626574746572207468616e206d3020776974682070726f626162696c69747920302e373530303b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d33362e3920616e64202b36362e322070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d31206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d32222c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e363038313631343032373236383835322c302e3630383136313430323732363838355d7d2c2265787065637465645f6c6f7373223a302e313238353731343238353731343238352c22706169726564223a7b22626f7468223a302c22626173656c696e655f6f6e6c79223a312c226368616c6c656e6765725f6f6e6c79223a312c226e656974686572223a302c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e353936393933343337393438363736342c302e353936393933343337393438363736355d7d2c2265787065637465645f6c6f7373223a302e3132352c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a2d302e30363037373237393539323336363932342c226c6f675f776f727365223a2d302e30363037373237393539323336363932342c226c6f675f6e6f6e5f696e666572696f72223a2d302e30353835343435383632383031313330352c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e302c22696e74657276616c223a5b2d302e393934373037353531393932303034362c302e393934373037353531393932303034365d2c2270726f6772657373223a302e302c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3220616e64206d302061726520657175616c6c79206c696b656c7920746f2062652074686520626574746572206f6e653b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d35392e3720616e64202b35392e372070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d32206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d33222c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e363038313631343032373236383835322c302e3630383136313430323732363838355d7d2c2265787065637465645f6c6f7373223a302e313238353731343238353731343238352c22706169726564223a7b22626f7468223a312c22626173656c696e655f6f6e6c79223a302c226368616c6c656e6765725f6f6e6c79223a302c226e656974686572223a312c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e343530373139373238333436353338372c302e343530373139373238333436353338355d7d2c2265787065637465645f6c6f7373223a302e30383333333333333333333333333333332c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e302c226c6f675f776f727365223a302e302c226c6f675f6e6f6e5f696e666572696f72223a302e3030333239303933313830303437363739332c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e302c22696e74657276616c223a5b2d302e393538353133303530313539303536392c302e393538353133303530313539303536395d2c2270726f6772657373223a302e303031303938353430303232393238323134332c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3320616e64206d302061726520657175616c6c79206c696b656c7920746f2062652074686520626574746572206f6e653b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d34352e3120616e64202b34352e312070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d33206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d34222c22636f6e666964656e6365223a302e383030303030303030303030303031362c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e32352c22696e74657276616c223a5b2d302e333631383237303633343833393435392c302e373831313634363839393631393637325d7d2c2265787065637465645f6c6f7373223a302e303335373134323835373134323836322c22706169726564223a7b22626f7468223a312c22626173656c696e655f6f6e6c79223a302c226368616c6c656e6765725f6f6e6c79223a312c226e656974686572223a302c22636f6e666964656e6365223a302e37352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e31363636363636363636363636363636362c22696e74657276616c223a5b2d302e333639303432363535353139383035392c302e363631363636333539303839323135385d7d2c2265787065637465645f6c6f7373223a302e30343136363636363636363636363636322c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e3135303839323532363831323139332c226c6f675f776f727365223a2d302e31373737373739303334343632393039362c226c6f675f6e6f6e5f696e666572696f72223a302e31353536343739353535373936303739382c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e352c22696e74657276616c223a5b2d302e393431303835363439373237353936362c302e393937333533373735393936303032355d2c2270726f6772657373223a302e303530333639313632383733353530362c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3420697320626574746572207468616e206d3020776974682070726f626162696c69747920302e373530303b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d33362e3920616e64202b36362e322070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d34206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d35222c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e363038313631343032373236383835322c302e3630383136313430323732363838355d7d2c2265787065637465645f6c6f7373223a302e313238353731343238353731343238352c22706169726564223a7b22626f7468223a302c22626173656c696e655f6f6e6c79223a312c226368616c6c656e6765725f6f6e6c79223a312c226e656974686572223a302c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e353936393933343337393438363736342c302e353936393933343337393438363736355d7d2c2265787065637465645f6c6f7373223a302e3132352c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a2d302e30363037373237393539323336363932342c226c6f675f776f727365223a2d302e30363037373237393539323336363932342c226c6f675f6e6f6e5f696e666572696f72223a2d302e30353835343435383632383031313330352c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e302c22696e74657276616c223a5b2d302e393934373037353531393932303034362c302e393934373037353531393932303034365d2c2270726f6772657373223a302e302c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3520616e64206d302061726520657175616c6c79206c696b656c7920746f2062652074686520626574746572206f6e653b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d35392e3720616e64202b35392e372070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d35206f72206d302068617320746f6f2066657720756e6974732e227d5d2c22756e6d6174636865645f6c6162656c73223a7b2277616974696e67223a302c2265787069726564223a307d2c227761726e696e6773223a5b5d2c226d6574726963223a226163637572616379222c226d657472696373223a7b226163637572616379223a7b22626574746572223a22686967686572222c22746f6c6572616e6365223a302e30312c22726f6c65223a226d61696e222c2270657263656e74223a747275652c22636f6d706c6574655f66726f6d223a6e756c6c2c226d6f64656c73223a7b226d30223a7b22636f756e74223a322c2276616c7565223a302e352c22696e74657276616c223a5b302e30393432393933323430353032343631392c302e393035373030363735393439373533385d2c22636c6970706564223a307d2c226d31223a7b22636f756e74223a322c2276616c7565223a312e302c22696e74657276616c223a5b302e32393234303137373338323132383637342c302e393931353936323431333430333837345d2c22636c6970706564223a307d2c226d32223a7b22636f756e74223a322c2276616c7565223a302e352c22696e74657276616c223a5b302e30393432393933323430353032343631392c302e393035373030363735393439373533385d2c22636c6970706564223a307d2c226d33223a7b22636f756e74223a322c2276616c7565223a302e352c22696e74657276616c223a5b302e30393432393933323430353032343631392c302e393035373030363735393439373533385d2c22636c6970706564223a307d2c226d34223a7b22636f756e74223a322c2276616c7565223a312e302c22696e74657276616c223a5b302e32393234303137373338323132383637342c302e393931353936323431333430333837345d2c22636c6970706564223a307d2c226d35223a7b22636f756e74223a322c2276616c7565223a302e352c22696e74657276616c223a5b302e30393432393933323430353032343631392c302e393035373030363735393439373533385d2c22636c6970706564223a307d7d2c22636f6d70617269736f6e73223a5b7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d31222c22636f6e666964656e6365223a302e383030303030303030303030303031362c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e32352c22696e74657276616c223a5b2d302e333631383237303633343833393435392c302e373831313634363839393631393637325d7d2c2265787065637465645f6c6f7373223a302e303335373134323835373134323836322c22706169726564223a7b22626f7468223a312c22626173656c696e655f6f6e6c79223a302c226368616c6c656e6765725f6f6e6c79223a312c226e656974686572223a302c22636f6e666964656e6365223a302e37352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e31363636363636363636363636363636362c22696e74657276616c223a5b2d302e333639303432363535353139383035392c302e363631363636333539303839323135385d7d2c2265787065637465645f6c6f7373223a302e30343136363636363636363636363636322c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e3135303839323532363831323139332c226c6f675f776f727365223a2d302e31373737373739303334343632393039362c226c6f675f6e6f6e5f696e666572696f72223a302e31353536343739353535373936303739382c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e352c22696e74657276616c223a5b2d302e393431303835363439373237353936362c302e393937333533373735393936303032355d2c2270726f6772657373223a302e303530333639313632383733353530362c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3120697320626574746572207468616e206d3020776974682070726f626162696c69747920302e373530303b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d33362e3920616e64202b36362e322070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d31206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d32222c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e363038313631343032373236383835322c302e3630383136313430323732363838355d7d2c2265787065637465645f6c6f7373223a302e313238353731343238353731343238352c22706169726564223a7b22626f7468223a302c22626173656c696e655f6f6e6c79223a312c226368616c6c656e6765725f6f6e6c79223a312c226e656974686572223a302c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e353936393933343337393438363736342c302e353936393933343337393438363736355d7d2c2265787065637465645f6c6f7373223a302e3132352c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a2d302e30363037373237393539323336363932342c226c6f675f776f727365223a2d302e30363037373237393539323336363932342c226c6f675f6e6f6e5f696e666572696f72223a2d302e30353835343435383632383031313330352c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e302c22696e74657276616c223a5b2d302e393934373037353531393932303034362c302e393934373037353531393932303034365d2c2270726f6772657373223a302e302c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3220616e64206d302061726520657175616c6c79206c696b656c7920746f2062652074686520626574746572206f6e653b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d35392e3720616e64202b35392e372070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d32206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d33222c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e363038313631343032373236383835322c302e3630383136313430323732363838355d7d2c2265787065637465645f6c6f7373223a302e313238353731343238353731343238352c22706169726564223a7b22626f7468223a312c22626173656c696e655f6f6e6c79223a302c226368616c6c656e6765725f6f6e6c79223a302c226e656974686572223a312c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e343530373139373238333436353338372c302e343530373139373238333436353338355d7d2c2265787065637465645f6c6f7373223a302e30383333333333333333333333333333332c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e302c226c6f675f776f727365223a302e302c226c6f675f6e6f6e5f696e666572696f72223a302e3030333239303933313830303437363739332c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e302c22696e74657276616c223a5b2d302e393538353133303530313539303536392c302e393538353133303530313539303536395d2c2270726f6772657373223a302e303031303938353430303232393238323134332c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3320616e64206d302061726520657175616c6c79206c696b656c7920746f2062652074686520626574746572206f6e653b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d34352e3120616e64202b34352e312070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d33206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d34222c22636f6e666964656e6365223a302e383030303030303030303030303031362c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e32352c22696e74657276616c223a5b2d302e333631383237303633343833393435392c302e373831313634363839393631393637325d7d2c2265787065637465645f6c6f7373223a302e303335373134323835373134323836322c22706169726564223a7b22626f7468223a312c22626173656c696e655f6f6e6c79223a302c226368616c6c656e6765725f6f6e6c79223a312c226e656974686572223a302c22636f6e666964656e6365223a302e37352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e31363636363636363636363636363636362c22696e74657276616c223a5b2d302e333639303432363535353139383035392c302e363631363636333539303839323135385d7d2c2265787065637465645f6c6f7373223a302e30343136363636363636363636363636322c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e3135303839323532363831323139332c226c6f675f776f727365223a2d302e31373737373739303334343632393039362c226c6f675f6e6f6e5f696e666572696f72223a302e31353536343739353535373936303739382c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e352c22696e74657276616c223a5b2d302e393431303835363439373237353936362c302e393937333533373735393936303032355d2c2270726f6772657373223a302e303530333639313632383733353530362c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3420697320626574746572207468616e206d3020776974682070726f626162696c69747920302e373530303b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d33362e3920616e64202b36362e322070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d34206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d35222c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e363038313631343032373236383835322c302e3630383136313430323732363838355d7d2c2265787065637465645f6c6f7373223a302e313238353731343238353731343238352c22706169726564223a7b22626f7468223a302c22626173656c696e655f6f6e6c79223a312c226368616c6c656e6765725f6f6e6c79223a312c226e656974686572223a302c22636f6e666964656e6365223a302e352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e302c22696e74657276616c223a5b2d302e353936393933343337393438363736342c302e353936393933343337393438363736355d7d2c2265787065637465645f6c6f7373223a302e3132352c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a2d302e30363037373237393539323336363932342c226c6f675f776f727365223a2d302e30363037373237393539323336363932342c226c6f675f6e6f6e5f696e666572696f72223a2d302e30353835343435383632383031313330352c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e302c22696e74657276616c223a5b2d302e393934373037353531393932303034362c302e393934373037353531393932303034365d2c2270726f6772657373223a302e302c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3520616e64206d302061726520657175616c6c79206c696b656c7920746f2062652074686520626574746572206f6e653b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d35392e3720616e64202b35392e372070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f2076657264696374207965743a206d35206f72206d302068617320746f6f2066657720756e6974732e227d5d7d2c2268656c7066756c223a7b22626574746572223a22686967686572222c22746f6c6572616e6365223a302e30312c22726f6c65223a2273686f776e222c2270657263656e74223a747275652c22636f6d706c6574655f66726f6d223a6e756c6c2c226d6f64656c73223a7b226d30223a7b22636f756e74223a322c2276616c7565223a302e302c22696e74657276616c223a5b302e3030383430333735383635393631323635332c302e373037353938323236313738373133335d2c22636c6970706564223a307d2c226d31223a7b22636f756e74223a322c2276616c7565223a302e3132352c22696e74657276616c223a5b302e30343037343430363433363536353434372c302e373034373033393234313831383937325d2c22636c6970706564223a307d2c226d32223a7b22636f756e74223a322c2276616c7565223a302e32352c22696e74657276616c223a5b302e30393037363330343535363434393335392c302e373232393630343733303930343537355d2c22636c6970706564223a307d2c226d33223a7b22636f756e74223a322c2276616c7565223a302e3337352c22696e74657276616c223a5b302e313436323633393637373234353838382c302e373536323634373438303431333439375d2c22636c6970706564223a307d2c226d34223a7b22636f756e74223a322c2276616c7565223a302e352c22696e74657276616c223a5b302e313938393635363131323831343935392c302e383031303334333838373138353034315d2c22636c6970706564223a307d2c226d35223a7b22636f756e74223a322c2276616c7565223a302e3632352c22696e74657276616c223a5b302e32343337333532353139353836353032382c302e383533373336303332323735343131325d2c22636c6970706564223a307d7d2c22636f6d70617269736f6e73223a5b7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d31222c22636f6e666964656e6365223a302e363132313031333339393932303839322c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e303632352c22696e74657276616c223a5b2d302e343836313233333430323832353635382c302e353633303633363433313838393731345d7d2c2265787065637465645f6c6f7373223a302e30373731313131353639333935393830382c22706169726564223a7b22626f7468223a6e756c6c2c22626173656c696e655f6f6e6c79223a6e756c6c2c226368616c6c656e6765725f6f6e6c79223a6e756c6c2c226e656974686572223a6e756c6c2c22636f6e666964656e6365223a302e353737343534303530313431343730362c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e3036323439393939393939393939393938362c22696e74657276616c223a5b2d302e353534383334333833323332393833372c302e363533333139333731383132303631335d7d2c2265787065637465645f6c6f7373223a302e31303132323338343737383938313630382c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e30343035353938333535383332363532362c226c6f675f776f727365223a2d302e30343038313837373632313930363537312c226c6f675f6e6f6e5f696e666572696f72223a302e30343339383337353230363531303835322c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e3132352c22696e74657276616c223a5b2d312e302c312e305d2c2270726f6772657373223a302e30313335333932303537333635343833362c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3120697320626574746572207468616e206d30206f6e2068656c7066756c20776974682070726f626162696c69747920302e353737353b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d35352e3520616e64202b36352e332070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f207665726469637420796574206f6e2068656c7066756c3a206d31206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d32222c22636f6e666964656e6365223a302e373034363331363936343238353732342c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e31323439393939393939393939393939342c22696e74657276616c223a5b2d302e343138343336343539303536383036382c302e353931323039343132343034333437345d7d2c2265787065637465645f6c6f7373223a302e30353431393035353536393535363434322c22706169726564223a7b22626f7468223a6e756c6c2c22626173656c696e655f6f6e6c79223a6e756c6c2c226368616c6c656e6765725f6f6e6c79223a6e756c6c2c226e656974686572223a6e756c6c2c22636f6e666964656e6365223a302e363439363735313633393135363032312c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e31323530303030303030303030303030332c22696e74657276616c223a5b2d302e353132353239343936303832363939342c302e373037343732303634353530383232335d7d2c2265787065637465645f6c6f7373223a302e30373931323537393133383030353134392c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e30383037353236323733343538383430362c226c6f675f776f727365223a2d302e30383136373036363332393433303637322c226c6f675f6e6f6e5f696e666572696f72223a302e30383433333037343038393938363233372c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e32352c22696e74657276616c223a5b2d312e302c312e305d2c2270726f6772657373223a302e30323639353538383932333537353033392c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3220697320626574746572207468616e206d30206f6e2068656c7066756c20776974682070726f626162696c69747920302e363439373b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d35312e3320616e64202b37302e372070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f207665726469637420796574206f6e2068656c7066756c3a206d32206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d33222c22636f6e666964656e6365223a302e373739313236383138343236373235362c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e313837352c22696e74657276616c223a5b2d302e33353236303831393036353839323737332c302e363332313138313439383134353533325d7d2c2265787065637465645f6c6f7373223a302e30333733333735363738343936313636382c22706169726564223a7b22626f7468223a6e756c6c2c22626173656c696e655f6f6e6c79223a6e756c6c2c226368616c6c656e6765725f6f6e6c79223a6e756c6c2c226e656974686572223a6e756c6c2c22636f6e666964656e6365223a302e3731323735393639323939363534342c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e31383734393939393939393939393939372c22696e74657276616c223a5b2d302e343735393538353539383933393130322c302e373633313231383337323631383338355d7d2c2265787065637465645f6c6f7373223a302e30363234313737373334373230313039372c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e31323036303338363336353532383735322c226c6f675f776f727365223a2d302e31323232343433373038363335363037372c226c6f675f6e6f6e5f696e666572696f72223a302e31323433333039333535343132393533372c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e3337352c22696e74657276616c223a5b2d312e302c312e305d2c2270726f6772657373223a302e3034303235383535383732333637363932342c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3320697320626574746572207468616e206d30206f6e2068656c7066756c20776974682070726f626162696c69747920302e373132383b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d34372e3620616e64202b37362e332070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f207665726469637420796574206f6e2068656c7066756c3a206d33206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d34222c22636f6e666964656e6365223a302e383337353030303030303030303031392c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e32352c22696e74657276616c223a5b2d302e32393034333330383137303835313835362c302e363832393235343630383031313031315d7d2c2265787065637465645f6c6f7373223a302e3032353339303632353030303030303438362c22706169726564223a7b22626f7468223a6e756c6c2c22626173656c696e655f6f6e6c79223a6e756c6c2c226368616c6c656e6765725f6f6e6c79223a6e756c6c2c226e656974686572223a6e756c6c2c22636f6e666964656e6365223a302e373634373937313230373731363833342c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e32353030303030303030303030303030362c22696e74657276616c223a5b2d302e34343539323039343631383039313439332c302e383138343733393038383731303132395d7d2c2265787065637465645f6c6f7373223a302e30353032343236383634353839333536322c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e31363032373637343939323136393730352c226c6f675f776f727365223a2d302e313632313931303235333737353138352c226c6f675f6e6f6e5f696e666572696f72223a302e31363431343934363937313433363939342c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e352c22696e74657276616c223a5b2d312e302c312e305d2c2270726f6772657373223a302e3035333530313639333530343635373731342c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3420697320626574746572207468616e206d30206f6e2068656c7066756c20776974682070726f626162696c69747920302e373634383b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d34342e3620616e64202b38312e382070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f207665726469637420796574206f6e2068656c7066756c3a206d34206f72206d302068617320746f6f2066657720756e6974732e227d2c7b22626173656c696e65223a226d30222c226368616c6c656e676572223a226d35222c22636f6e666964656e6365223a302e3838313831303638313537333237382c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e333132352c22696e74657276616c223a5b2d302e32333332303037353733313836303933342c302e373431323038393336343830313839365d7d2c2265787065637465645f6c6f7373223a302e3031373234353633363237363334313032382c22706169726564223a7b22626f7468223a6e756c6c2c22626173656c696e655f6f6e6c79223a6e756c6c2c226368616c6c656e6765725f6f6e6c79223a6e756c6c2c226e656974686572223a6e756c6c2c22636f6e666964656e6365223a302e383035373132333735393532343135352c226d617267696e73223a5b5d2c22646966666572656e6365223a7b226d65616e223a302e33313235303030303030303030303030362c22696e74657276616c223a5b2d302e3432333333363539393137313636372c302e383731323332383433353434353439385d7d2c2265787065637465645f6c6f7373223a302e30343137313238343133383437323433312c22636f756e74223a327d2c2264657369676e223a22706169726564222c2276657264696374223a22696e73756666696369656e745f64617461222c226e6f6e5f696e666572696f72223a66616c73652c226d6174657269616c6c795f776f727365223a66616c73652c2265766964656e6365223a7b226c6f675f626574746572223a302e32303030373233333832333132353631342c226c6f675f776f727365223a2d302e32303131383031323930333637393030362c226c6f675f6e6f6e5f696e666572696f72223a302e32303430393036313139353635333333332c226c6f675f7468726573686f6c64223a322e3939353733323237333535333939312c22657374696d617465223a302e3632352c22696e74657276616c223a5b2d312e302c312e305d2c2270726f6772657373223a302e30363637383537383732333338383339312c226c6162656c735f6e6565646564223a6e756c6c7d2c2273616d706c6564223a6e756c6c2c22706572223a22756e6974222c22686561646c696e65223a226d3520697320626574746572207468616e206d30206f6e2068656c7066756c20776974682070726f626162696c69747920302e383035373b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d34322e3320616e64202b38372e312070657263656e7461676520706f696e7473202839352520696e74657276616c292e222c22636f6e636c7573696f6e223a224e6f207665726469637420796574206f6e2068656c7066756c3a206d35206f72206d302068617320746f6f2066657720756e6974732e227d5d7d7d2c22686561646c696e65223a226d3120697320626574746572207468616e206d3020776974682070726f626162696c69747920302e373530303b2074686520646966666572656e6365206973206d6f7374206c696b656c79206265747765656e202d33362e3920616e64202b36362e322070657263656e7461676520706f696e7473202839352520696e74657276616c292e227d', false, 1780315200);
INSERT INTO public.schemes VALUES (3, '\x7b2265646974696f6e223a312c22646566696e6974696f6e73223a7b2232223a7b226d656173757265223a7b2274797065223a2253636f7265222c226e616d65223a2268656c7066756c222c226c6f77223a302e302c2268696768223a312e302c2261745f6d6f7374223a6e756c6c2c2261745f6c65617374223a6e756c6c7d7d7d2c226c6173745f6e756d626572223a322c226861735f756e697473223a747275657d', 0, NULL);
INSERT INTO public.sheets VALUES (3, 0, 0, 0, 0, 1, 0, 1, 1780315200, '\x01010101000000020200000000030101000000040101000000050200000000060101000000');
INSERT INTO public.sheets VALUES (3, 0, 0, 0, 3600, 1, 1780315200, 1, 1780315200, '\x01010101000000020200000000030101000000040101000000050200000000060101000000');
INSERT INTO public.sheets VALUES (3, 0, 0, 0, 86400, 1, 1780272000, 1, 1780315200, '\x01010101000000020200000000030101000000040101000000050200000000060101000000');
INSERT INTO public.sheets VALUES (3, 1, 0, 0, 0, 1, 0, 1, 1780315200, '\x01010201000100010300010100010401000001010501000100010600010100020301010000020401010000020502000000020601010000030400010100030501000100030601000001040501000100040600010100050601010000');
INSERT INTO public.sheets VALUES (3, 1, 0, 0, 3600, 1, 1780315200, 1, 1780315200, '\x01010201000100010300010100010401000001010501000100010600010100020301010000020401010000020502000000020601010000030400010100030501000100030601000001040501000100040600010100050601010000');
INSERT INTO public.sheets VALUES (3, 1, 0, 0, 86400, 1, 1780272000, 1, 1780315200, '\x01010201000100010300010100010401000001010501000100010600010100020301010000020401010000020502000000020601010000030400010100030501000100030601000001040501000100040600010100050601010000');
INSERT INTO public.sheets VALUES (3, 2, 0, 0, 0, 1, 0, 1, 1780315200, '\x01010e010100020e020000030e010100040e010100050e020000060e010100');
INSERT INTO public.sheets VALUES (3, 2, 0, 0, 3600, 1, 1780315200, 1, 1780315200, '\x01010e010100020e020000030e010100040e010100050e020000060e010100');
INSERT INTO public.sheets VALUES (3, 2, 0, 0, 86400, 1, 1780272000, 1, 1780315200, '\x01010e010100020e020000030e010100040e010100050e020000060e010100');
INSERT INTO public.sheets VALUES (3, 3, 0, 1, 0, 1, 0, 1, 1780315200, '\x04010000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000040000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000');
INSERT INTO public.sheets VALUES (3, 3, 0, 1, 3600, 1, 1780315200, 1, 1780315200, '\x04010000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000040000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000');
INSERT INTO public.sheets VALUES (3, 3, 0, 1, 86400, 1, 1780272000, 1, 1780315200, '\x04010000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000040000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000');
INSERT INTO public.sheets VALUES (3, 3, 0, 2, 0, 1, 0, 1, 1780315200, '\x04010000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000040000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000');
INSERT INTO public.sheets VALUES (3, 3, 0, 2, 3600, 1, 1780315200, 1, 1780315200, '\x04010000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000040000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000');
INSERT INTO public.sheets VALUES (3, 3, 0, 2, 86400, 1, 1780272000, 1, 1780315200, '\x04010000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000040000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000018f600004022000092ec000000b600009c9a00006ae3000000000000');
INSERT INTO public.sheets VALUES (3, 3, 1, 1, 0, 1, 0, 1, 1780315200, '\x04010000000200000030ec01008044000024d90100006c010038350100d4c6010000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000030ec01008044000024d90100006c010038350100d4c6010000000000040000000200000030ec01008044000024d90100006c010038350100d4c6010000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000030ec01008044000024d90100006c010038350100d4c6010000000000');
INSERT INTO public.sheets VALUES (3, 3, 1, 1, 3600, 1, 1780315200, 1, 1780315200, '\x04010000000200000030ec01008044000024d90100006c010038350100d4c6010000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000030ec01008044000024d90100006c010038350100d4c6010000000000040000000200000030ec01008044000024d90100006c010038350100d4c6010000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000030ec01008044000024d90100006c010038350100d4c6010000000000');
INSERT INTO public.sheets VALUES (3, 3, 1, 1, 86400, 1, 1780272000, 1, 1780315200, '\x04010000000200000030ec01008044000024d90100006c010038350100d4c6010000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000030ec01008044000024d90100006c010038350100d4c6010000000000040000000200000030ec01008044000024d90100006c010038350100d4c6010000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000030ec01008044000024d90100006c010038350100d4c6010000000000');
INSERT INTO public.sheets VALUES (3, 3, 1, 2, 0, 1, 0, 1, 1780315200, '\x04010000000200000030ec01008044000024d90100006c010038350100d4c6010000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000030ec01008044000024d90100006c010038350100d4c6010000000000040000000200000030ec01008044000024d90100006c010038350100d4c6010000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000030ec01008044000024d90100006c010038350100d4c6010000000000');
INSERT INTO public.sheets VALUES (3, 3, 1, 2, 3600, 1, 1780315200, 1, 1780315200, '\x04010000000200000030ec01008044000024d90100006c010038350100d4c6010000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000030ec01008044000024d90100006c010038350100d4c6010000000000040000000200000030ec01008044000024d90100006c010038350100d4c6010000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000030ec01008044000024d90100006c010038350100d4c6010000000000');
INSERT INTO public.sheets VALUES (3, 3, 1, 2, 86400, 1, 1780272000, 1, 1780315200, '\x04010000000200000030ec01008044000024d90100006c010038350100d4c6010000000000020000000200000030ec01008044000024d90100006c010038350100d4c6010000000000030000000200000030ec01008044000024d90100006c010038350100d4c6010000000000040000000200000030ec01008044000024d90100006c010038350100d4c6010000000000050000000200000030ec01008044000024d90100006c010038350100d4c6010000000000060000000200000030ec01008044000024d90100006c010038350100d4c6010000000000');
INSERT INTO public.sheets VALUES (3, 3, 2, 1, 0, 1, 0, 1, 1780315200, '\x040100000002000000000000000000000000000000000000000000000000000000000000000200000002000000863d00001291000064070000b69c00009a6a0100e20000000000000003000000020000000c7b000048440000921d0000b0e50000d45401001a07000000000000040000000200000092b80000a219010088420000328700004e3e0000fc17000000000000050000000200000018f600002011010048760000802d0100a6a60000da3800000000000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000');
INSERT INTO public.sheets VALUES (3, 3, 2, 1, 3600, 1, 1780315200, 1, 1780315200, '\x040100000002000000000000000000000000000000000000000000000000000000000000000200000002000000863d00001291000064070000b69c00009a6a0100e20000000000000003000000020000000c7b000048440000921d0000b0e50000d45401001a07000000000000040000000200000092b80000a219010088420000328700004e3e0000fc17000000000000050000000200000018f600002011010048760000802d0100a6a60000da3800000000000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000');
INSERT INTO public.sheets VALUES (3, 3, 2, 1, 86400, 1, 1780272000, 1, 1780315200, '\x040100000002000000000000000000000000000000000000000000000000000000000000000200000002000000863d00001291000064070000b69c00009a6a0100e20000000000000003000000020000000c7b000048440000921d0000b0e50000d45401001a07000000000000040000000200000092b80000a219010088420000328700004e3e0000fc17000000000000050000000200000018f600002011010048760000802d0100a6a60000da3800000000000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000');
INSERT INTO public.sheets VALUES (3, 3, 2, 2, 0, 1, 0, 1, 1780315200, '\x040100000002000000000000000000000000000000000000000000000000000000000000000200000002000000863d00001291000064070000b69c00009a6a0100e20000000000000003000000020000000c7b000048440000921d0000b0e50000d45401001a07000000000000040000000200000092b80000a219010088420000328700004e3e0000fc17000000000000050000000200000018f600002011010048760000802d0100a6a60000da3800000000000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000');
INSERT INTO public.sheets VALUES (3, 3, 2, 2, 3600, 1, 1780315200, 1, 1780315200, '\x040100000002000000000000000000000000000000000000000000000000000000000000000200000002000000863d00001291000064070000b69c00009a6a0100e20000000000000003000000020000000c7b000048440000921d0000b0e50000d45401001a07000000000000040000000200000092b80000a219010088420000328700004e3e0000fc17000000000000050000000200000018f600002011010048760000802d0100a6a60000da3800000000000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000');
INSERT INTO public.sheets VALUES (3, 3, 2, 2, 86400, 1, 1780272000, 1, 1780315200, '\x040100000002000000000000000000000000000000000000000000000000000000000000000200000002000000863d00001291000064070000b69c00009a6a0100e20000000000000003000000020000000c7b000048440000921d0000b0e50000d45401001a07000000000000040000000200000092b80000a219010088420000328700004e3e0000fc17000000000000050000000200000018f600002011010048760000802d0100a6a60000da3800000000000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000');
INSERT INTO public.sheets VALUES (3, 4, 0, 1, 0, 1, 0, 1, 1780315200, '\x0401000000020000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000300000002000000000000008044000024d9010000000000000000000000000018f6000001000000040000000200000000000000000000000000000000000000000000000000000018f6000001000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000600000002000000000000008044000024d9010000000000000000000000000018f60000020000000300000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100020000000400000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec010002000000050000000200000000000000000000000000000000000000000000000000000030ec0100020000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100030000000400000002000000000000008044000024d9010000000000000000000000000018f6000003000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f6000003000000060000000200000000000000000000000000000000000000000000000000000018f6000004000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000040000000600000002000000000000008044000024d9010000000000000000000000000018f60000050000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100');
INSERT INTO public.sheets VALUES (3, 4, 0, 1, 3600, 1, 1780315200, 1, 1780315200, '\x0401000000020000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000300000002000000000000008044000024d9010000000000000000000000000018f6000001000000040000000200000000000000000000000000000000000000000000000000000018f6000001000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000600000002000000000000008044000024d9010000000000000000000000000018f60000020000000300000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100020000000400000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec010002000000050000000200000000000000000000000000000000000000000000000000000030ec0100020000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100030000000400000002000000000000008044000024d9010000000000000000000000000018f6000003000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f6000003000000060000000200000000000000000000000000000000000000000000000000000018f6000004000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000040000000600000002000000000000008044000024d9010000000000000000000000000018f60000050000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100');
INSERT INTO public.sheets VALUES (3, 4, 0, 1, 86400, 1, 1780272000, 1, 1780315200, '\x0401000000020000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000300000002000000000000008044000024d9010000000000000000000000000018f6000001000000040000000200000000000000000000000000000000000000000000000000000018f6000001000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000600000002000000000000008044000024d9010000000000000000000000000018f60000020000000300000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100020000000400000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec010002000000050000000200000000000000000000000000000000000000000000000000000030ec0100020000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100030000000400000002000000000000008044000024d9010000000000000000000000000018f6000003000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f6000003000000060000000200000000000000000000000000000000000000000000000000000018f6000004000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000040000000600000002000000000000008044000024d9010000000000000000000000000018f60000050000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100');
INSERT INTO public.sheets VALUES (3, 4, 0, 2, 0, 1, 0, 1, 1780315200, '\x0401000000020000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000300000002000000000000008044000024d9010000000000000000000000000018f6000001000000040000000200000000000000000000000000000000000000000000000000000018f6000001000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000600000002000000000000008044000024d9010000000000000000000000000018f60000020000000300000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100020000000400000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec010002000000050000000200000000000000000000000000000000000000000000000000000030ec0100020000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100030000000400000002000000000000008044000024d9010000000000000000000000000018f6000003000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f6000003000000060000000200000000000000000000000000000000000000000000000000000018f6000004000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000040000000600000002000000000000008044000024d9010000000000000000000000000018f60000050000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100');
INSERT INTO public.sheets VALUES (3, 4, 0, 2, 3600, 1, 1780315200, 1, 1780315200, '\x0401000000020000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000300000002000000000000008044000024d9010000000000000000000000000018f6000001000000040000000200000000000000000000000000000000000000000000000000000018f6000001000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000600000002000000000000008044000024d9010000000000000000000000000018f60000020000000300000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100020000000400000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec010002000000050000000200000000000000000000000000000000000000000000000000000030ec0100020000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100030000000400000002000000000000008044000024d9010000000000000000000000000018f6000003000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f6000003000000060000000200000000000000000000000000000000000000000000000000000018f6000004000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000040000000600000002000000000000008044000024d9010000000000000000000000000018f60000050000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100');
INSERT INTO public.sheets VALUES (3, 4, 0, 2, 86400, 1, 1780272000, 1, 1780315200, '\x0401000000020000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000300000002000000000000008044000024d9010000000000000000000000000018f6000001000000040000000200000000000000000000000000000000000000000000000000000018f6000001000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000010000000600000002000000000000008044000024d9010000000000000000000000000018f60000020000000300000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100020000000400000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec010002000000050000000200000000000000000000000000000000000000000000000000000030ec0100020000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100030000000400000002000000000000008044000024d9010000000000000000000000000018f6000003000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f6000003000000060000000200000000000000000000000000000000000000000000000000000018f6000004000000050000000200000018f600004022000092ec000000b600009c9a00006ae3000018f60000040000000600000002000000000000008044000024d9010000000000000000000000000018f60000050000000600000002000000e809ffff4022000092ec0000004affff6465ffff961cffff30ec0100');
INSERT INTO public.sheets VALUES (3, 4, 2, 1, 0, 1, 0, 1, 1780315200, '\x04010000000200000002000000863d00001291000064070000b69c00009a6a0100e2000000000000000100000003000000020000000c7b000048440000921d0000b0e50000d45401001a0700000000000001000000040000000200000092b80000a219010088420000328700004e3e0000fc1700000000000001000000050000000200000018f600002011010048760000802d0100a6a60000da380000000000000100000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000020000000300000002000000863d00001291000064070000b69c00009a6a0100e2000000863d00000200000004000000020000000c7b000048440000921d0000b0e50000d45401001a070000863d000002000000050000000200000092b80000a219010088420000328700004e3e0000fc170000863d000002000000060000000200000018f600002011010048760000802d0100a6a60000da380000863d0000030000000400000002000000863d00001291000064070000b69c00009a6a0100e20000000c7b00000300000005000000020000000c7b000048440000921d0000b0e50000d45401001a0700000c7b000003000000060000000200000092b80000a219010088420000328700004e3e0000fc1700000c7b0000040000000500000002000000863d00001291000064070000b69c00009a6a0100e200000092b800000400000006000000020000000c7b000048440000921d0000b0e50000d45401001a07000092b80000050000000600000002000000863d00001291000064070000b69c00009a6a0100e200000018f60000');
INSERT INTO public.sheets VALUES (3, 4, 2, 1, 3600, 1, 1780315200, 1, 1780315200, '\x04010000000200000002000000863d00001291000064070000b69c00009a6a0100e2000000000000000100000003000000020000000c7b000048440000921d0000b0e50000d45401001a0700000000000001000000040000000200000092b80000a219010088420000328700004e3e0000fc1700000000000001000000050000000200000018f600002011010048760000802d0100a6a60000da380000000000000100000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000020000000300000002000000863d00001291000064070000b69c00009a6a0100e2000000863d00000200000004000000020000000c7b000048440000921d0000b0e50000d45401001a070000863d000002000000050000000200000092b80000a219010088420000328700004e3e0000fc170000863d000002000000060000000200000018f600002011010048760000802d0100a6a60000da380000863d0000030000000400000002000000863d00001291000064070000b69c00009a6a0100e20000000c7b00000300000005000000020000000c7b000048440000921d0000b0e50000d45401001a0700000c7b000003000000060000000200000092b80000a219010088420000328700004e3e0000fc1700000c7b0000040000000500000002000000863d00001291000064070000b69c00009a6a0100e200000092b800000400000006000000020000000c7b000048440000921d0000b0e50000d45401001a07000092b80000050000000600000002000000863d00001291000064070000b69c00009a6a0100e200000018f60000');
INSERT INTO public.sheets VALUES (3, 4, 2, 1, 86400, 1, 1780272000, 1, 1780315200, '\x04010000000200000002000000863d00001291000064070000b69c00009a6a0100e2000000000000000100000003000000020000000c7b000048440000921d0000b0e50000d45401001a0700000000000001000000040000000200000092b80000a219010088420000328700004e3e0000fc1700000000000001000000050000000200000018f600002011010048760000802d0100a6a60000da380000000000000100000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000020000000300000002000000863d00001291000064070000b69c00009a6a0100e2000000863d00000200000004000000020000000c7b000048440000921d0000b0e50000d45401001a070000863d000002000000050000000200000092b80000a219010088420000328700004e3e0000fc170000863d000002000000060000000200000018f600002011010048760000802d0100a6a60000da380000863d0000030000000400000002000000863d00001291000064070000b69c00009a6a0100e20000000c7b00000300000005000000020000000c7b000048440000921d0000b0e50000d45401001a0700000c7b000003000000060000000200000092b80000a219010088420000328700004e3e0000fc1700000c7b0000040000000500000002000000863d00001291000064070000b69c00009a6a0100e200000092b800000400000006000000020000000c7b000048440000921d0000b0e50000d45401001a07000092b80000050000000600000002000000863d00001291000064070000b69c00009a6a0100e200000018f60000');
INSERT INTO public.sheets VALUES (3, 4, 2, 2, 0, 1, 0, 1, 1780315200, '\x04010000000200000002000000863d00001291000064070000b69c00009a6a0100e2000000000000000100000003000000020000000c7b000048440000921d0000b0e50000d45401001a0700000000000001000000040000000200000092b80000a219010088420000328700004e3e0000fc1700000000000001000000050000000200000018f600002011010048760000802d0100a6a60000da380000000000000100000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000020000000300000002000000863d00001291000064070000b69c00009a6a0100e2000000863d00000200000004000000020000000c7b000048440000921d0000b0e50000d45401001a070000863d000002000000050000000200000092b80000a219010088420000328700004e3e0000fc170000863d000002000000060000000200000018f600002011010048760000802d0100a6a60000da380000863d0000030000000400000002000000863d00001291000064070000b69c00009a6a0100e20000000c7b00000300000005000000020000000c7b000048440000921d0000b0e50000d45401001a0700000c7b000003000000060000000200000092b80000a219010088420000328700004e3e0000fc1700000c7b0000040000000500000002000000863d00001291000064070000b69c00009a6a0100e200000092b800000400000006000000020000000c7b000048440000921d0000b0e50000d45401001a07000092b80000050000000600000002000000863d00001291000064070000b69c00009a6a0100e200000018f60000');
INSERT INTO public.sheets VALUES (3, 4, 2, 2, 3600, 1, 1780315200, 1, 1780315200, '\x04010000000200000002000000863d00001291000064070000b69c00009a6a0100e2000000000000000100000003000000020000000c7b000048440000921d0000b0e50000d45401001a0700000000000001000000040000000200000092b80000a219010088420000328700004e3e0000fc1700000000000001000000050000000200000018f600002011010048760000802d0100a6a60000da380000000000000100000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000020000000300000002000000863d00001291000064070000b69c00009a6a0100e2000000863d00000200000004000000020000000c7b000048440000921d0000b0e50000d45401001a070000863d000002000000050000000200000092b80000a219010088420000328700004e3e0000fc170000863d000002000000060000000200000018f600002011010048760000802d0100a6a60000da380000863d0000030000000400000002000000863d00001291000064070000b69c00009a6a0100e20000000c7b00000300000005000000020000000c7b000048440000921d0000b0e50000d45401001a0700000c7b000003000000060000000200000092b80000a219010088420000328700004e3e0000fc1700000c7b0000040000000500000002000000863d00001291000064070000b69c00009a6a0100e200000092b800000400000006000000020000000c7b000048440000921d0000b0e50000d45401001a07000092b80000050000000600000002000000863d00001291000064070000b69c00009a6a0100e200000018f60000');
INSERT INTO public.sheets VALUES (3, 4, 2, 2, 86400, 1, 1780272000, 1, 1780315200, '\x04010000000200000002000000863d00001291000064070000b69c00009a6a0100e2000000000000000100000003000000020000000c7b000048440000921d0000b0e50000d45401001a0700000000000001000000040000000200000092b80000a219010088420000328700004e3e0000fc1700000000000001000000050000000200000018f600002011010048760000802d0100a6a60000da380000000000000100000006000000020000009e330100c22a0000d2b80000de8400007e0d01000a6f000000000000020000000300000002000000863d00001291000064070000b69c00009a6a0100e2000000863d00000200000004000000020000000c7b000048440000921d0000b0e50000d45401001a070000863d000002000000050000000200000092b80000a219010088420000328700004e3e0000fc170000863d000002000000060000000200000018f600002011010048760000802d0100a6a60000da380000863d0000030000000400000002000000863d00001291000064070000b69c00009a6a0100e20000000c7b00000300000005000000020000000c7b000048440000921d0000b0e50000d45401001a0700000c7b000003000000060000000200000092b80000a219010088420000328700004e3e0000fc1700000c7b0000040000000500000002000000863d00001291000064070000b69c00009a6a0100e200000092b800000400000006000000020000000c7b000048440000921d0000b0e50000d45401001a07000092b80000050000000600000002000000863d00001291000064070000b69c00009a6a0100e200000018f60000');
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 0, 0, 0, 1, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 0, 0, 0, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 0, 0, 0, 3, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 0, 0, 0, 4, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 0, 0, 0, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 0, 0, 0, 6, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 1, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 3, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 4, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 60, 0, 1780315200, 6, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 1, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 3, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 4, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 3600, 0, 1780315200, 6, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 1, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 3, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 4, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 1, 86400, 0, 1780272000, 6, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 0, 0, 0, 1, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 0, 0, 0, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 0, 0, 0, 3, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 0, 0, 0, 4, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 0, 0, 0, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 0, 0, 0, 6, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 1, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 3, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 4, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 60, 0, 1780315200, 6, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 1, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 3, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 4, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 3600, 0, 1780315200, 6, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 1, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 3, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 4, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 0, 2, 86400, 0, 1780272000, 6, 1, 2, 63000, 8768, 60562, 46592, 39580, 58218, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 0, 0, 0, 1, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 0, 0, 0, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 0, 0, 0, 3, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 0, 0, 0, 4, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 0, 0, 0, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 0, 0, 0, 6, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 60, 0, 1780315200, 1, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 60, 0, 1780315200, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 60, 0, 1780315200, 3, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 60, 0, 1780315200, 4, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 60, 0, 1780315200, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 60, 0, 1780315200, 6, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 3600, 0, 1780315200, 1, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 3600, 0, 1780315200, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 3600, 0, 1780315200, 3, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 3600, 0, 1780315200, 4, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 3600, 0, 1780315200, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 3600, 0, 1780315200, 6, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 86400, 0, 1780272000, 1, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 86400, 0, 1780272000, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 86400, 0, 1780272000, 3, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 86400, 0, 1780272000, 4, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 86400, 0, 1780272000, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 1, 86400, 0, 1780272000, 6, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 0, 0, 0, 1, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 0, 0, 0, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 0, 0, 0, 3, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 0, 0, 0, 4, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 0, 0, 0, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 0, 0, 0, 6, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 60, 0, 1780315200, 1, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 60, 0, 1780315200, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 60, 0, 1780315200, 3, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 60, 0, 1780315200, 4, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 60, 0, 1780315200, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 60, 0, 1780315200, 6, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 3600, 0, 1780315200, 1, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 3600, 0, 1780315200, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 3600, 0, 1780315200, 3, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 3600, 0, 1780315200, 4, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 3600, 0, 1780315200, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 3600, 0, 1780315200, 6, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 86400, 0, 1780272000, 1, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 86400, 0, 1780272000, 2, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 86400, 0, 1780272000, 3, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 86400, 0, 1780272000, 4, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 86400, 0, 1780272000, 5, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 1, 2, 86400, 0, 1780272000, 6, 1, 2, 126000, 17536, 121124, 93184, 79160, 116436, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 0, 0, 0, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 0, 0, 0, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 0, 0, 0, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 0, 0, 0, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 0, 0, 0, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 0, 0, 0, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 60, 0, 1780315200, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 3600, 0, 1780315200, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 1, 86400, 0, 1780272000, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 0, 0, 0, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 0, 0, 0, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 0, 0, 0, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 0, 0, 0, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 0, 0, 0, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 0, 0, 0, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 60, 0, 1780315200, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 3600, 0, 1780315200, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 1, 1, 2, 0, 0, 0, 0, 0, 0, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 2, 1, 2, 15750, 37138, 1892, 40118, 92826, 226, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 3, 1, 2, 31500, 17480, 7570, 58800, 87252, 1818, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 4, 1, 2, 47250, 72098, 17032, 34610, 15950, 6140, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 5, 1, 2, 63000, 69920, 30280, 77184, 42662, 14554, 0, 1780315200);
INSERT INTO public.sum_buckets VALUES (3, 2, 2, 86400, 0, 1780272000, 6, 1, 2, 78750, 10946, 47314, 34014, 68990, 28426, 0, 1780315200);
INSERT INTO public.units VALUES (3, '\x000000000000000053199585bddea28e', '\x938200860192ce6a1d7440839202009201009201009201cdf6189200009201cdf6180292ce6a1d7440839202009201cd1ec39201009201cdf6189200009201cdf6180392ce6a1d7440839202009201cd3d869201009201cdf6189200009201000492ce6a1d7440839202009201cd5c499201009201cdf6189200009201cdf6180592ce6a1d7440839202009201cd7b0c9201009201cdf6189200009201cdf6180692ce6a1d7440839202009201cd99cf9201009201cdf61892000092010001860192ce6a1d7440839202009201009201009201cdf6189200009201cdf6180292ce6a1d7440839202009201cd1ec39201009201cdf6189200009201cdf6180392ce6a1d7440839202009201cd3d869201009201cdf6189200009201000492ce6a1d7440839202009201cd5c499201009201cdf6189200009201cdf6180592ce6a1d7440839202009201cd7b0c9201009201cdf6189200009201cdf6180692ce6a1d7440839202009201cd99cf9201009201cdf6189200009201000000', 1780315200, 1780315200);
INSERT INTO public.units VALUES (3, '\x000000000000000091d46110a8e909da', '\x938200860192ce6a1d7440839202009201009201009201cdf6189200009201000292ce6a1d7440839202009201cd1ec39201009201cdf6189200009201cdf6180392ce6a1d7440839202009201cd3d869201009201cdf6189200009201cdf6180492ce6a1d7440839202009201cd5c499201009201cdf6189200009201000592ce6a1d7440839202009201cd7b0c9201009201cdf6189200009201cdf6180692ce6a1d7440839202009201cd99cf9201009201cdf6189200009201cdf61801860192ce6a1d7440839202009201009201009201cdf6189200009201000292ce6a1d7440839202009201cd1ec39201009201cdf6189200009201cdf6180392ce6a1d7440839202009201cd3d869201009201cdf6189200009201cdf6180492ce6a1d7440839202009201cd5c499201009201cdf6189200009201000592ce6a1d7440839202009201cd7b0c9201009201cdf6189200009201cdf6180692ce6a1d7440839202009201cd99cf9201009201cdf6189200009201cdf6180000', 1780315200, 1780315200);
SELECT pg_catalog.setval('public.commits_number_seq', 27, true);
SELECT pg_catalog.setval('public.decisions_id_seq', 1, true);
SELECT pg_catalog.setval('public.deliveries_id_seq', 1, true);
SELECT pg_catalog.setval('public.due_examples_id_seq', 1, false);
SELECT pg_catalog.setval('public.experiments_id_seq', 3, true);
SELECT pg_catalog.setval('public.gaps_id_seq', 1, false);
SELECT pg_catalog.setval('public.rejects_id_seq', 1, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.alert_notes
    ADD CONSTRAINT alert_notes_pkey PRIMARY KEY (owner, kind, segment, model);
ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.bin_buckets
    ADD CONSTRAINT bin_buckets_pkey PRIMARY KEY (experiment_id, resolution, segment, bucket, model, bin, stateful);
ALTER TABLE ONLY public.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (experiment_id, scope, until);
ALTER TABLE ONLY public.class_days
    ADD CONSTRAINT class_days_pkey PRIMARY KEY (experiment_id, model, bucket, class_number, stateful);
ALTER TABLE ONLY public.commits
    ADD CONSTRAINT commits_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.confusions
    ADD CONSTRAINT confusions_pkey PRIMARY KEY (experiment_id, model, label, prediction, stateful);
ALTER TABLE ONLY public.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (name, minute);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.due_examples
    ADD CONSTRAINT due_examples_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.examples
    ADD CONSTRAINT examples_pkey PRIMARY KEY (experiment_id, key);
ALTER TABLE ONLY public.experiments
    ADD CONSTRAINT experiments_name_hash_key UNIQUE (name_hash);
ALTER TABLE ONLY public.experiments
    ADD CONSTRAINT experiments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.gaps
    ADD CONSTRAINT gaps_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.kept_examples
    ADD CONSTRAINT kept_examples_pkey PRIMARY KEY (experiment_id, model);
ALTER TABLE ONLY public.layers
    ADD CONSTRAINT layers_pkey PRIMARY KEY (experiment_hash, layer);
ALTER TABLE ONLY public.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.meta
    ADD CONSTRAINT meta_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.metric_terms
    ADD CONSTRAINT metric_terms_pkey PRIMARY KEY (experiment_id, metric, measure);
ALTER TABLE ONLY public.model_buckets
    ADD CONSTRAINT model_buckets_pkey PRIMARY KEY (experiment_id, resolution, segment, bucket, model, stateful);
ALTER TABLE ONLY public.names
    ADD CONSTRAINT names_pkey PRIMARY KEY (experiment_id, kind, number);
ALTER TABLE ONLY public.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (experiment_id, code, subject_hash);
ALTER TABLE ONLY public.pair_buckets
    ADD CONSTRAINT pair_buckets_pkey PRIMARY KEY (experiment_id, resolution, segment, bucket, model_a, model_b, stateful);
ALTER TABLE ONLY public.pair_sum_buckets
    ADD CONSTRAINT pair_sum_buckets_pkey PRIMARY KEY (experiment_id, measure, scope, resolution, segment, bucket, model_a, model_b, stateful);
ALTER TABLE ONLY public.partitions
    ADD CONSTRAINT partitions_pkey PRIMARY KEY (topic, partition);
ALTER TABLE ONLY public.positions
    ADD CONSTRAINT positions_pkey PRIMARY KEY (scope, source);
ALTER TABLE ONLY public.rejects
    ADD CONSTRAINT rejects_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.requests
    ADD CONSTRAINT requests_pkey PRIMARY KEY (key_hash);
ALTER TABLE ONLY public.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (experiment_hash, period);
ALTER TABLE ONLY public.schemes
    ADD CONSTRAINT schemes_pkey PRIMARY KEY (experiment_id);
ALTER TABLE ONLY public.sheets
    ADD CONSTRAINT sheets_pkey PRIMARY KEY (experiment_id, kind, measure, scope, resolution, segment, bucket, stateful);
ALTER TABLE ONLY public.sum_buckets
    ADD CONSTRAINT sum_buckets_pkey PRIMARY KEY (experiment_id, measure, scope, resolution, segment, bucket, model, stateful);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_live_name_key UNIQUE (live_name);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.told
    ADD CONSTRAINT told_pkey PRIMARY KEY (receiver, incident);
ALTER TABLE ONLY public.units
    ADD CONSTRAINT units_pkey PRIMARY KEY (experiment_id, key);
ALTER TABLE ONLY public.unmatched_labels
    ADD CONSTRAINT unmatched_labels_pkey PRIMARY KEY (experiment_id, stateful);
CREATE UNIQUE INDEX comparisons_by_experiment ON public.comparisons USING btree (experiment_hash, period, challenger_number);
CREATE INDEX deliveries_by_thread ON public.deliveries USING btree (receiver, thread, id);
CREATE INDEX examples_by_age ON public.examples USING btree (created);
CREATE INDEX ix_alerts_experiment_hash ON public.alerts USING btree (experiment_hash);
CREATE INDEX ix_alerts_incident ON public.alerts USING btree (incident);
CREATE INDEX ix_alerts_resolved ON public.alerts USING btree (resolved);
CREATE INDEX ix_decisions_experiment_id ON public.decisions USING btree (experiment_id);
CREATE INDEX ix_due_examples_due ON public.due_examples USING btree (due);
CREATE INDEX ix_rejects_awaits ON public.rejects USING btree (awaits);
CREATE INDEX ix_rejects_created ON public.rejects USING btree (created);
CREATE INDEX ix_requests_created ON public.requests USING btree (created);
CREATE INDEX ix_results_sent ON public.results USING btree (sent);
CREATE INDEX units_by_age ON public.units USING btree (created);
