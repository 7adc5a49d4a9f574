# Bring your own Kafka and Redis, and KEDA for scaling. Set the addresses and the image here, then:
#   kubectl create secret generic rolecall-monitor --from-literal=ROLECALL_TOKEN=$(openssl rand -hex 16)
#   kubectl apply --kustomize deploy/kubernetes
# Passwords go in an optional secret named rolecall, as ROLECALL_SASL_PASSWORD and ROLECALL_REDIS_PASSWORD.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - worker.yml
  - scaling.yml
  - monitor.yml
images:
  - name: rolecall
    newName: registry.example.com/rolecall
    newTag: 0.1.0
configMapGenerator:
  - name: rolecall
    literals:
      - ROLECALL_KAFKA=kafka.default.svc:9092
      - ROLECALL_REDIS=redis://redis.default.svc:6379
      - ROLECALL_PREFIX=rolecall
      - ROLECALL_INPUT_TOPIC=rolecall.utterances
replacements:
  - source: {kind: ConfigMap, fieldPath: data.ROLECALL_KAFKA}
    targets: [{select: {kind: ScaledObject}, fieldPaths: [spec.triggers.0.metadata.bootstrapServers]}]
  - source: {kind: ConfigMap, fieldPath: data.ROLECALL_PREFIX}
    targets: [{select: {kind: ScaledObject}, fieldPaths: [spec.triggers.0.metadata.consumerGroup]}]
  - source: {kind: ConfigMap, fieldPath: data.ROLECALL_INPUT_TOPIC}
    targets: [{select: {kind: ScaledObject}, fieldPaths: [spec.triggers.0.metadata.topic]}]
