// A member of an ordinary consumer group, so Kafka's own tools show its partitions and lag. It runs join, sync and
// heartbeat itself, so that a rebalance waits until work on the old assignment has stopped.
import { setTimeout as sleep } from "node:timers/promises";
import kafkajs, { type Cluster } from "kafkajs";
import type { Assignment, CommittedOffset, Member, TopicPartition } from "../log.ts";
import { type Connection, errorType } from "./connection.ts";
import { type Coordinator, findCoordinator } from "./internals.ts";

const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;

/** How long the partitions of a killed process stay idle. Six seconds is the least that brokers allow by default. */
const SESSION_MS = 6000;
const HEARTBEAT_MS = 500;
/** How long the group waits for a member to finish its work and join again. */
const REBALANCE_MS = 60_000;

const OUT_OF_GROUP = ["REBALANCE_IN_PROGRESS", "ILLEGAL_GENERATION", "UNKNOWN_MEMBER_ID"];

export class KafkaMember implements Member {
  readonly #connection: Connection<Cluster>;
  readonly #groupId: string;
  readonly #topics: string[];
  readonly #sessionMs: number;
  readonly #coordinators = new WeakMap<Cluster, Coordinator>();
  #memberId = "";
  #heartbeats = new AbortController();
  #joining = false;

  constructor(connection: Connection<Cluster>, groupId: string, topics: string[], sessionMs = SESSION_MS) {
    this.#sessionMs = sessionMs;
    this.#connection = connection;
    this.#groupId = groupId;
    this.#topics = topics;
  }

  async join(): Promise<Assignment> {
    this.#heartbeats.abort();
    const heartbeats = new AbortController();
    this.#heartbeats = heartbeats;
    this.#joining = true;
    let joined = null;
    while (!joined) {
      heartbeats.signal.throwIfAborted();
      joined = await this.#send((coordinator, cluster) => this.#join(coordinator, cluster));
    }
    this.#joining = false;
    const member = { groupId: this.#groupId, memberId: this.#memberId, groupGenerationId: joined.generationId };
    const revoked = new AbortController();
    void this.#sendHeartbeats((coordinator) => coordinator.heartbeat(member), revoked, heartbeats.signal);
    return {
      partitions: joined.partitions,
      revoked: revoked.signal,
      commit: async (positions) => {
        const topics = byTopic(positions);
        if (!(await this.#send((coordinator) => coordinator.offsetCommit({ ...member, topics })))) revoked.abort();
      },
    };
  }

  async leave(): Promise<void> {
    this.#heartbeats.abort();
    const member = { groupId: this.#groupId, memberId: this.#memberId };
    // A join in progress blocks the connection. A member that cannot leave is dropped when its session times out.
    if (!this.#joining && member.memberId) await this.#send((to) => to.leaveGroup(member)).catch(() => {});
    this.#connection.close();
  }

  /** Null when the response says that this member must rejoin. */
  #send<T>(request: (coordinator: Coordinator, cluster: Cluster) => Promise<T>): Promise<T | null> {
    return this.#connection.use(async (cluster) => {
      let coordinator = this.#coordinators.get(cluster);
      if (!coordinator) {
        await cluster.addMultipleTargetTopics(this.#topics);
        coordinator = await findCoordinator(cluster, this.#groupId);
        this.#coordinators.set(cluster, coordinator);
      }
      try {
        return await request(coordinator, cluster);
      } catch (error) {
        if (!OUT_OF_GROUP.includes(errorType(error))) throw error;
        if (errorType(error) === "UNKNOWN_MEMBER_ID") this.#memberId = "";
        return null;
      }
    });
  }

  async #join(
    coordinator: Coordinator,
    cluster: Cluster,
  ): Promise<{ generationId: number; partitions: TopicPartition[] }> {
    const groupId = this.#groupId;
    const metadata = MemberMetadata.encode({ version: 0, topics: this.#topics, userData: Buffer.alloc(0) });
    const { generationId, leaderId, memberId, members } = await coordinator.joinGroup({
      groupId,
      memberId: this.#memberId,
      sessionTimeout: this.#sessionMs,
      rebalanceTimeout: REBALANCE_MS,
      groupProtocols: [{ name: "gleaner", metadata }],
    });
    this.#memberId = memberId;
    const groupAssignment = memberId === leaderId ? this.#assign(members, cluster) : [];
    const { memberAssignment } = await coordinator.syncGroup({ groupId, memberId, generationId, groupAssignment });
    const assigned = Object.entries(MemberAssignment.decode(memberAssignment)?.assignment ?? {});
    const partitions = assigned.flatMap(([topic, numbers]) => numbers.map((partition) => ({ topic, partition })));
    return { generationId, partitions };
  }

  /** Assigns each topic's partitions round-robin. Members that get none are standbys. */
  #assign(members: { memberId: string }[], cluster: Cluster): { memberId: string; memberAssignment: Buffer }[] {
    const ids = members.map(({ memberId }) => memberId).sort();
    return ids.map((memberId, index) => {
      const share = (topic: string): number[] =>
        cluster
          .findTopicPartitionMetadata(topic)
          .map(({ partitionId }) => partitionId)
          .filter((partition) => partition % ids.length === index);
      const assignment = Object.fromEntries(this.#topics.map((topic) => [topic, share(topic)]));
      return {
        memberId,
        memberAssignment: MemberAssignment.encode({ version: 0, assignment, userData: Buffer.alloc(0) }),
      };
    });
  }

  /** Continues after the assignment is revoked, so that the group waits while work on it finishes. */
  async #sendHeartbeats(
    heartbeat: (coordinator: Coordinator) => Promise<unknown>,
    revoked: AbortController,
    stop: AbortSignal,
  ): Promise<void> {
    // A request to a hung or unreachable broker takes far longer to fail than the session takes to time out.
    const expiry = setTimeout(() => revoked.abort(), this.#sessionMs).unref();
    while (await sleep(Math.min(HEARTBEAT_MS, this.#sessionMs / 4), true, { signal: stop }).catch(() => false)) {
      try {
        if (!(await this.#send(heartbeat))) revoked.abort();
        expiry.refresh();
      } catch {
        // The next heartbeat looks up the coordinator again.
      }
    }
    clearTimeout(expiry);
  }
}

function byTopic(positions: CommittedOffset[]): Parameters<Coordinator["offsetCommit"]>[0]["topics"] {
  return [...new Set(positions.map(({ topic }) => topic))].map((topic) => ({
    topic,
    partitions: positions
      .filter((position) => position.topic === topic)
      .map(({ partition, offset, ...rest }) => ({ partition, offset: `${offset}`, metadata: toMetadata(rest) })),
  }));
}

type Metadata = Pick<CommittedOffset, "generation" | "open">;

/** A commit's metadata holds the fields other than the offset, as `generation` or `generation:open`. */
function toMetadata({ generation, open }: Metadata): string {
  return open === undefined ? `${generation}` : `${generation}:${open}`;
}

/** Kafka's own tools leave it empty when they reset an offset. */
export function fromMetadata(metadata: string | null): Metadata {
  const [, generation = 0, open] = /^(\d+)(?::(\d+))?/.exec(metadata ?? "") ?? [];
  return { generation: Number(generation), ...(open && { open: Number(open) }) };
}
