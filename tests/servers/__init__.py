"""Real servers on loopback for tests and benchmarks. Nothing here needs pytest.

    with PostgresServer() as postgres, KafkaServer() as kafka:
        url, topic = postgres.create_database(), kafka.create_topic(partitions=4)
        kafka.stop()
        kafka.start()  # the same port and data

Each runs in a container where a Docker engine answers, and as a local process otherwise.
"""

from tests.servers.cluster import KafkaCluster
from tests.servers.kafka import Kafka, KafkaServer
from tests.servers.postgres import Postgres, PostgresServer
from tests.servers.process import Process, Unavailable, free_port, wait_until
from tests.servers.service import Service

__all__ = [
    "Kafka",
    "KafkaCluster",
    "KafkaServer",
    "Postgres",
    "PostgresServer",
    "Process",
    "Service",
    "Unavailable",
    "free_port",
    "wait_until",
]
