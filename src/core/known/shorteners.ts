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
shorturl.fm shorturl.gg short.link short.gg shortlink.uk shorten.is shorten.ee tinyurl.mobi tiny.pl
tiny.ee tinylink.net urlshortener.me url.ie urls.fr urlz.de ogy.de kurzelinks.de t1p.de lmy.de 2.gp 2.ly 3.ly 4.gp
lstu.fr vu.fr ulvis.net cutt.cx cuty.io clck.su cli.gs qps.ru kurl.ru to.ly inx.lv 1url.cz
jdem.cz url.kr buly.kr c11.kr zrr.kr lrl.kr urx.nu 00m.in onl.la onl.bz ux.nu risu.io myppt.cc
lurl.cc picsee.io b23.tv dwz.mk sourl.cn mtw.so encurta.net encurtae.me e.vg bityl.co bitly.cx byvn.net gestyy.com
sh.st exe.io shrinkme.io adfoc.us linkly.link linklyhq.com
switchy.io swiy.co sleek.bio bento.me linkfly.to linkme.bio linklist.bio lynk.id mssg.me
milkshake.app hopp.bio taplink.{at,ws,ru} hipolink.{me,net} magic.ly fanlink.tv song.link start.me come.to
qr1.be qrto.org qr.link qr.codes qr-codes.io qrcode-monkey.com qrcodechimp.com linko.page qrcc.me hovercode.com
# Mail filters and advertisers wrap links, so a reported link often starts with their host
cudasvc.com emailprotection.link mailanyone.net inkyphishfence.com
shared.outlook.inky.com avanan.click edgepilot.com trustwave.com fireeye.com titanhq.com vadesecure.com
hornetsecurity.com mailcontrol.com barracuda.com barracudanetworks.com egress.com urlsand.esvalabs.com
anrdoezrs.net dpbolvw.net jdoqocy.com kqzyfj.com tkqlhce.com awin1.com linksynergy.com shareasale.com viglink.com
skimresources.com redirectingat.com tradedoubler.com
`;
