import { describe, expect, test } from 'vitest';
import { clientOf } from '../../src/formats/logs/client.js';
import { replayed } from '../../src/formats/logs/registry.js';
import { eventsIn } from '../support/logs.js';

const shown = ({ name, client }) => `${name} ${client}`;
const queriesIn = (lines) => eventsIn(lines).queries.map(shown);
const eve = (dns) => JSON.stringify({ event_type: 'dns', flow_id: 1, src_ip: 'FD00:0::5', dest_port: 53, dns });
const bind = (message) => `client @0x1 fd00::5%2#5 (A.test): ${message}`;

describe.each([
  ['dnsmasq', '7 fd00::5/5 query[MX] A.test from fd00::5', '7 fd00::5/5 config A.test is NODATA'],
  ['Unbound', '[1:0] info: fd00::5 A.test. MX IN', '[1:0] info: fd00::5 A.test. MX IN SERVFAIL 0.1 0 43'],
  ['BIND', bind('query: A.test IN MX +E(0) (::1)'), bind('response: A.test IN MX NOERROR 0 1 1 +E(0)')],
  ['Suricata 7', eve({ type: 'query', id: 7, rrname: 'A.test' }), eve({ type: 'answer', id: 7, rrname: 'A.test' })],
  [
    'Suricata 8',
    eve({ type: 'request', id: 7, queries: [{ rrname: 'A.test' }] }),
    eve({ type: 'response', id: 7, queries: [{ rrname: 'A.test' }] }),
  ],
])('%s counts a query once', (_, query, reply) => {
  const twice = ['a.test fd00::5', 'a.test fd00::5'];
  test.each([
    ['queries', [query, query]],
    ['replies', [reply, reply]],
    ['both', [query, reply, query, reply]],
    ['both, overlapping', [query, query, reply, reply]],
    ['one unanswered', [query, query, reply]],
    ['a restart before a reply', [replayed(query), reply, query, reply, query]],
  ])('with %s', (_, lines) => expect(queriesIn(lines)).toEqual(twice));
});

test('logs with a line for each lookup count those that came to nothing', () => {
  const lines = [
    { T: '', QH: 'a.test', IP: '::ffff:10.0.0.5', Result: { Reason: 2 } },
    { T: '', QH: 'a.test', IP: '10.0.0.5', CID: 'phone' },
    { ts: 1, uid: 'C', query: 'a.test', 'id.orig_h': '10.0.0.5', rcode_name: 'SERVFAIL' },
  ].map((record) => JSON.stringify(record));
  expect(queriesIn(lines)).toEqual(['a.test 10.0.0.5', 'a.test phone', 'a.test 10.0.0.5']);
});

test("the records of one of old Suricata's replies are one query", () => {
  const record = (rrname, rrtype, rdata) => eve({ type: 'answer', id: 7, rrname, rrtype, rdata });
  const reply = [record('a.test', 'CNAME', 'b.test'), record('b.test', 'A', '203.0.113.1')];
  expect(queriesIn([eve({ type: 'query', id: 7, rrname: 'a.test' }), ...reply])).toEqual(['a.test fd00::5']);
});

test.each([
  [['query[A] a.test from 10.0.0.9', 'query[A] a.test from fd00::5', 'gravity blocked a.test is 0.0.0.0']],
  [['query[A] a.test from 10.0.0.9', 'UDP 4 fd00::5/5 config a.test is NXDOMAIN']],
  [['query[A] a.test from fd00::5', 'reply a.test is <CNAME>', 'reply b.test is blocked during CNAME inspection']],
  [['[1:0] info: rpz: applied [z] b.test. rpz-nxdomain fd00::5@5 a.test. A IN']],
  [['[1:0] info: test. always_nxdomain fd00::5@5 a.test. A IN']],
  [[bind('rpz QNAME NXDOMAIN rewrite b.test/A/IN via b.test.z')]],
])('a block has the client and the name it asked for: %j', (lines) => {
  expect(eventsIn(lines).lookups).toMatchObject([{ outcome: 'blocked', name: 'a.test', client: 'fd00::5' }]);
});

test("dnsmasq's leases name clients", () => {
  const lines = [
    'DHCPACK(br0) 10.0.0.5 02:00:00:00:00:05 laptop',
    '3141592 DHCPACK(br0) 10.0.0.6 02:00:00:00:00:06 tv',
    'DHCPACK(br0) 10.0.0.7 02:00:00:00:00:07 ',
    'DHCPNAK(br0) 10.0.0.8 02:00:00:00:00:08 disabled',
    'DHCPREPLY(br0) fd00:0::5 00:01:00:01:02 phone',
    'DHCP 10.0.0.9 is nas.lan',
    'DHCP nas.lan is 10.0.0.9',
  ].map((message) => `Mar  4 09:15:02 dnsmasq-dhcp[8]: ${message}`);
  expect(eventsIn(lines).hostNames).toEqual({
    '10.0.0.5': 'laptop',
    '10.0.0.6': 'tv',
    'fd00::5': 'phone',
    '10.0.0.9': 'nas.lan',
  });
});

test.each([
  ['10.0.0.5:53', '10.0.0.5'],
  ['[::FFFF:10.0.0.5]:53', '10.0.0.5'],
  ['[fe80:0::1%eth0]:53', 'fe80::1'],
  ['fe80::1%2', 'fe80::1'],
  ['fd00::5:53', 'fd00::5:53'],
  ['no:address', undefined],
  ['-', undefined],
])('the client %s is %s', (text, client) => expect(clientOf(text)).toBe(client));
