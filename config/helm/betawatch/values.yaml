image:
  # No image is published. Build the Dockerfile and push it to a registry of your own.
  repository: ""
  tag: ""  # the chart's appVersion by default
  pullSecrets: []

# A Secret of your own, with the keys database-url (PostgreSQL), read-token and write-token.
# With a SASL login it also has kafka-password.
secretName: betawatch

kafka:
  bootstrapServers: ""  # without any, no consumer runs and events come over HTTP only
  topics: [model-events]
  outputTopic: model-comparisons

# The settings file, in TOML. Every role gets the same one, and a change restarts them.
settings: ""

# For every role: further secrets, such as BETAWATCH_NOTIFY, and files, such as Kafka's CA certificate.
env: []
volumes: []
volumeMounts: []

# Each role also takes nodeSelector, tolerations and affinity.
api:
  replicas: 2
  resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 1Gi}}
consumer:
  replicas: 1  # up to one a partition
  resources: {requests: {cpu: "1", memory: 512Mi}, limits: {memory: 1Gi}}
publisher:
  replicas: 1  # a second one stands by
  resources: {requests: {cpu: 250m, memory: 512Mi}, limits: {memory: 1Gi}}

serviceMonitor:
  enabled: false  # needs the Prometheus Operator
  interval: 30s
  labels: {}
