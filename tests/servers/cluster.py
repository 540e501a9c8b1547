"""Three brokers that are also each other's controllers. They always run as local processes."""

from concurrent.futures import ThreadPoolExecutor

from tests.servers.kafka import Kafka, KafkaServer

REPLICATED = {
    "default.replication.factor": 3,
    "min.insync.replicas": 2,
    "offsets.topic.replication.factor": 3,
    "transaction.state.log.replication.factor": 3,
}


class KafkaCluster(Kafka):
    def __init__(self):
        self.brokers = {node: KafkaServer() for node in (1, 2, 3)}
        voters = ",".join(f"{node}@127.0.0.1:{broker.controller_port}" for node, broker in self.brokers.items())
        for node, broker in self.brokers.items():
            broker.settings = REPLICATED | {"node.id": node, "controller.quorum.voters": voters}
        super().__init__(",".join(broker.bootstrap for broker in self.brokers.values()))

    def leader(self, topic, partition=0):
        return self.brokers[self.admin().list_topics(topic, timeout=30).topics[topic].partitions[partition].leader]

    def coordinator(self, group):
        admin = self.admin()
        return self.brokers[admin.describe_consumer_groups([group])[group].result(60).coordinator.id]

    def is_in_sync(self):
        topics = self.admin().list_topics(timeout=30).topics.values()
        return all(len(one.isrs) == 3 for topic in topics for one in topic.partitions.values())

    def __enter__(self):
        try:
            with ThreadPoolExecutor() as pool:  # none answers until two have started
                list(pool.map(KafkaServer.start, self.brokers.values()))
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for broker in self.brokers.values():
            broker.close()
