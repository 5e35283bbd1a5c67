import fc from "fast-check";
import { expect, test } from "vitest";
import { checkedLookup, isPublicAddress } from "../../connectors/http/address-guard.ts";
import { startSite } from "../support/site.ts";
import { testHttp } from "./leases.ts";

const options = { accept: "*/*", maxBytes: 1000, timeoutMs: 5000, allowPrivate: false };

test.each(
  `0.0.0.0 127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1
   192.0.2.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd00::1 fec0::1 ff02::1 ::7f00:1
   ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 4000::1
   example.com 134744072 8.8.8`.split(/\s+/),
)("%s is not a public address", (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

test.each(["8.8.8.8", "172.32.0.1", "100.128.0.1", "2606:4700::1111"])("%s is a public address", (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

test("no IPv6 wrapping of any IPv4 address is public", () => {
  const group = fc.nat(0xffff).map((value) => value.toString(16));
  const forms = ["::ffff:@", "::@", "64:ff9b::@", "2002:@::1"];
  fc.assert(
    fc.property(
      group,
      group,
      (high, low) => !forms.some((form) => isPublicAddress(form.replace("@", `${high}:${low}`))),
    ),
    { seed: 1 },
  );
});

test("one private address among a name's public ones refuses the name, on each lookup anew", async () => {
  const answers = [["8.8.8.8"], ["8.8.8.8", "10.0.0.1"]];
  const lookup = checkedLookup(async () => answers.shift().map((address) => ({ address, family: 4 })), isPublicAddress);
  const ask = () => new Promise((done) => lookup("a.test", { all: true }, (error, found) => done(error ?? found)));
  expect(await ask()).toEqual([{ address: "8.8.8.8", family: 4 }]);
  expect(await ask()).toMatchObject({ reason: "private-address", detail: expect.stringContaining("10.0.0.1") });
});

test.each(["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "a.test"])(
  "a request for %s never reaches the loopback server",
  async (host) => {
    const site = await startSite({ "/": "secret" });
    await expect(testHttp().get(`http://${host}:${site.port}/`, options)).rejects.toMatchObject({
      reason: "private-address",
    });
    expect(site.log).toEqual([]);
  },
);

test("a connection kept from an allowed request does not carry one that is not allowed", async () => {
  const site = await startSite({ "/": "secret" });
  const [http, url] = [testHttp(), `http://a.test:${site.port}/`];
  await http.get(url, { ...options, allowPrivate: true });
  await expect(http.get(url, options)).rejects.toMatchObject({ reason: "private-address" });
  expect(site.log).toHaveLength(1);
});
