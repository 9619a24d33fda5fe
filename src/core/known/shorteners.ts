/** Link shorteners, redirectors, link-in-bio pages and QR services: one bad link says nothing about the rest. */
export const SHORTENERS: string = `
bit.ly bitly.com bitly.ws bit.do j.mp tinyurl.com tiny.cc tiny.one t.co t.ly t.me t.cn is.gd v.gd goo.gl goo.su g.co
g.page ow.ly buff.ly rebrand.ly rebrandly.com rb.gy cutt.ly cutt.us shorturl.at shorturl.asia shorturl.ac short.gy
short.io short.cm shorte.st shorter.me shrtco.de s.id u.to x.gd x.co y2u.be youtu.be lnkd.in fb.me m.me wa.me wa.link
amzn.to amzn.eu a.co aka.ms apple.co adf.ly bc.vc bl.ink clck.ru vk.cc cli.re da.gd db.tt dlvr.it dub.sh dub.co
eepurl.com flic.kr gg.gg git.io hubs.ly hubs.li ift.tt kutt.it lc.cx ln.run mcaf.ee n9.cl nyti.ms ouo.io po.st qr.ae
redd.it reurl.cc lihi.cc lihi1.com lihi2.com ppt.cc pse.is snip.ly soo.gd spoti.fi surl.li t2m.io tr.ee trib.al
u.nu ur0.jp urlz.fr urlr.me url.cn dwz.cn suo.im wp.me waa.ai zpr.io han.gl me2.do naver.me vo.la 2ly.link 0x0.st
1drv.ms smarturl.it lnk.to ffm.to geni.us pin.it tny.im tinu.be rotf.lol come.ac encurtador.com.br abre.ai encr.pw
l1nk.dev l1nq.com acortar.link acesse.one shre.ink tmsnrt.rs reut.rs bbc.in cnn.it wapo.st zurl.co chilp.it
linktr.ee linkin.bio lnk.bio bio.link bio.site biolinky.co beacons.ai campsite.bio linkr.bio linkr.it linkpop.com
msha.ke taplink.cc solo.to about.me heylink.me hoo.be direct.me allmylinks.com linkbio.co instabio.cc mylink.la
lit.link litelink.at flow.page flowcode.com flowto.it snipfeed.co many.link manylink.co znap.link keepo.io
qrco.de qrs.ly qr.io qr.net qrfy.com qrfy.io me-qr.com q-r.to l.ead.me scnv.io qrcodes.pro uqr.to qr-code-generator.com
linkvertise.com href.li anonym.to urldefense.com urldefense.proofpoint.com linkprotect.cudasvc.com mimecastprotect.com
`;
