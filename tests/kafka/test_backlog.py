from stream.sources.kafka.backlog import Backlog


class Records(list):
    size = 1

    def split(self, records, size):
        return (self, None) if records >= len(self) else (Records(self[:records]), Records(self[records:]))


def backlog_of(**partitions):
    backlog = Backlog()
    for name, count in partitions.items():
        backlog.add(name, iter([Records(range(count))]))
    return backlog


def taken(backlog, records):
    return {part.partition: list(part.run) for part in backlog.take(records)[0]}


def test_partitions_share_a_batch_and_what_one_leaves_goes_to_the_rest():
    backlog = backlog_of(a=1, b=9, c=9)
    assert taken(backlog, 7) == {"a": [0], "b": [0, 1, 2], "c": [0, 1, 2]}
    assert taken(backlog, 4) == {"b": [3, 4], "c": [3, 4]}


def test_batches_of_one_record_reach_every_partition_so_that_a_bad_record_is_soon_alone():
    backlog = backlog_of(a=9, b=9)
    assert [taken(backlog, 1) for _ in range(3)] == [{"a": [0]}, {"b": [0]}, {"a": [1]}]
