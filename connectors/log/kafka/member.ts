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

/** A member of an ordinary consumer group, so Kafka's own tools show its partitions and lag. */
export class KafkaMember implements Member {
  readonly #connection: Connection<Cluster>;
  readonly #groupId: string;
  readonly #topics: string[];
  readonly #sessionMs: number;
  readonly #coordinators = new WeakMap<Cluster, Coordinator>();
  #memberId = "";
  #beating = new AbortController();
  #joining = false;

  constructor(connection: Connection<Cluster>, groupId: string, topics: string[], sessionMs = SESSION_MS) {
    this.#sessionMs = sessionMs;
    this.#connection = connection;
    this.#groupId = groupId;
    this.#topics = topics;
  }

  async claim(): Promise<Assignment> {
    this.#beating.abort();
    const beating = new AbortController();
    this.#beating = beating;
    this.#joining = true;
    let joined = null;
    while (!joined) {
      beating.signal.throwIfAborted();
      joined = await this.#ask((coordinator, cluster) => this.#join(coordinator, cluster));
    }
    this.#joining = false;
    const member = { groupId: this.#groupId, memberId: this.#memberId, groupGenerationId: joined.generationId };
    const revoked = new AbortController();
    void this.#beat((coordinator) => coordinator.heartbeat(member), revoked, beating.signal);
    return {
      partitions: joined.partitions,
      revoked: revoked.signal,
      commit: async (positions) => {
        const topics = byTopic(positions);
        if (!(await this.#ask((coordinator) => coordinator.offsetCommit({ ...member, topics })))) revoked.abort();
      },
    };
  }

  async leave(): Promise<void> {
    this.#beating.abort();
    const member = { groupId: this.#groupId, memberId: this.#memberId };
    // A join in progress holds up the connection. A member that cannot say goodbye is dropped when its session ends.
    if (!this.#joining && member.memberId) await this.#ask((to) => to.leaveGroup(member)).catch(() => {});
    this.#connection.close();
  }

  /** Null when the answer is that this member must join again. */
  #ask<T>(request: (coordinator: Coordinator, cluster: Cluster) => Promise<T>): Promise<T | null> {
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
    const groupAssignment = memberId === leaderId ? this.#deal(members, cluster) : [];
    const { memberAssignment } = await coordinator.syncGroup({ groupId, memberId, generationId, groupAssignment });
    const assigned = Object.entries(MemberAssignment.decode(memberAssignment)?.assignment ?? {});
    const partitions = assigned.flatMap(([topic, numbers]) => numbers.map((partition) => ({ topic, partition })));
    return { generationId, partitions };
  }

  /** Deals each topic's partitions round the members. Those left with none stand by. */
  #deal(members: { memberId: string }[], cluster: Cluster): { memberId: string; memberAssignment: Buffer }[] {
    const ids = members.map(({ memberId }) => memberId).sort();
    return ids.map((memberId, seat) => {
      const share = (topic: string): number[] =>
        cluster
          .findTopicPartitionMetadata(topic)
          .map(({ partitionId }) => partitionId)
          .filter((partition) => partition % ids.length === seat);
      const assignment = Object.fromEntries(this.#topics.map((topic) => [topic, share(topic)]));
      return {
        memberId,
        memberAssignment: MemberAssignment.encode({ version: 0, assignment, userData: Buffer.alloc(0) }),
      };
    });
  }

  /** Goes on after the claim is revoked, so that the group keeps waiting while the work under it finishes. */
  async #beat(
    heartbeat: (coordinator: Coordinator) => Promise<unknown>,
    revoked: AbortController,
    stop: AbortSignal,
  ): Promise<void> {
    // A timer, because a request to a broker that hangs or is cut off takes far longer than a session to fail.
    const silence = setTimeout(() => revoked.abort(), this.#sessionMs).unref();
    while (await sleep(Math.min(HEARTBEAT_MS, this.#sessionMs / 4), true, { signal: stop }).catch(() => false)) {
      try {
        if (!(await this.#ask(heartbeat))) revoked.abort();
        silence.refresh();
      } catch {
        // The next beat finds the coordinator afresh.
      }
    }
    clearTimeout(silence);
  }
}

function byTopic(positions: CommittedOffset[]): Parameters<Coordinator["offsetCommit"]>[0]["topics"] {
  return [...new Set(positions.map(({ topic }) => topic))].map((topic) => ({
    topic,
    partitions: positions
      .filter((position) => position.topic === topic)
      .map(({ partition, offset, ...notes }) => ({ partition, offset: `${offset}`, metadata: toMetadata(notes) })),
  }));
}

type Notes = Pick<CommittedOffset, "generation" | "open">;

/** What a position holds besides its offset travels in the commit's metadata, as `generation` or `generation:open`. */
function toMetadata({ generation, open }: Notes): string {
  return open === undefined ? `${generation}` : `${generation}:${open}`;
}

/** Kafka's own tools leave it empty when they reset an offset. */
export function fromMetadata(metadata: string | null): Notes {
  const [, generation = 0, open] = /^(\d+)(?::(\d+))?/.exec(metadata ?? "") ?? [];
  return { generation: Number(generation), ...(open && { open: Number(open) }) };
}
