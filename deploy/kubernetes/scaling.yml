# Scales on the consumer group's lag. A Kafka with SASL or TLS also needs a KEDA TriggerAuthentication.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: rolecall-worker
spec:
  scaleTargetRef:
    name: rolecall-worker
  # Never 0: idle conversations close only while a worker is watching.
  minReplicaCount: 2
  maxReplicaCount: 12
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Lag falls to nothing once there are enough workers, and says nothing of memory. So shrink slowly.
        scaleDown:
          stabilizationWindowSeconds: 1800
          policies:
            - {type: Pods, value: 1, periodSeconds: 600}
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: set-by-kustomize
        consumerGroup: set-by-kustomize
        topic: set-by-kustomize
        # For each worker. Offsets are committed once a second, so keep this above a second's events.
        lagThreshold: "20000"
        offsetResetPolicy: earliest
