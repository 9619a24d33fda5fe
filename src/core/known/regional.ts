/** Sites that are household names in one region: those that phishing imitates, and whose redirects it borrows. */
export const REGIONAL_SITES: string = `
# Britain and Ireland
barclays.com barclaycard.co.uk tsb.co.uk rbs.co.uk bankofscotland.co.uk halifax-online.co.uk starlingbank.com
metrobankonline.co.uk virginmoney.com co-operativebank.co.uk tvlicensing.co.uk dpd.co.uk parcelforce.com
postoffice.co.uk three.co.uk talktalk.co.uk btinternet.com gumtree.com autotrader.co.uk sainsburys.co.uk asda.com
currys.co.uk britishgas.co.uk itv.com thesun.co.uk mirror.co.uk aib.ie bankofireland.com anpost.com revenue.ie rte.ie
# German-speaking countries
comdirect.de consorsbank.de targobank.de hypovereinsbank.de vr.de volksbank.de sparda.de santander.de elster.de
arbeitsagentur.de myhermes.de dpd.de 1und1.de freenet.de o2online.de mobile.de immobilienscout24.de idealo.de chip.de
check24.de mediamarkt.de lidl.{de,com} adac.de zdf.de ard.de focus.de n-tv.de orf.at derstandard.at willhaben.at
post.at a1.net raiffeisen.{at,ch} sparkasse.at bawag.at bankaustria.at postfinance.ch zkb.ch twint.ch sbb.ch
swisspass.ch bluewin.ch sunrise.ch srf.ch 20min.ch ricardo.ch tutti.ch digitec.ch migros.ch infomaniak.com
# France and the Low Countries
caisse-epargne.fr banquepopulaire.fr creditmutuel.fr cic.fr lcl.fr boursobank.com boursorama.com sg.fr caf.fr
urssaf.fr francetravail.fr antai.gouv.fr ants.gouv.fr franceconnect.gouv.fr service-public.gouv.fr chronopost.fr
colissimo.fr mondialrelay.fr edf.fr engie.fr doctolib.fr wanadoo.fr canalplus.com carrefour.fr ouest-france.fr
belfius.be kbc.be bnpparibasfortis.be argenta.be itsme-id.com belgium.be proximus.be telenet.be 2dehands.be vrt.be
hln.be digid.nl belastingdienst.nl rijksoverheid.nl kvk.nl snsbank.nl asnbank.nl bunq.com icscards.nl tikkie.me
ziggo.nl odido.nl ns.nl coolblue.nl telegraaf.nl ad.nl post.lu spuerkeess.lu luxtrust.com
# Southern Europe
bancosantander.es bancsabadell.com bankinter.com unicajabanco.es ing.es abanca.com ibercaja.es kutxabank.es dgt.es
agenciatributaria.gob.es seg-social.es seur.com wallapop.com milanuncios.com idealista.com elcorteingles.es rtve.es
cgd.pt millenniumbcp.pt novobanco.pt bancobpi.pt santander.pt ctt.pt mbway.pt meo.pt edp.pt portaldasfinancas.gov.pt
bper.it bancobpm.it mps.it bnl.it finecobank.com nexi.it mooney.it inps.it agenziaentrate.gov.it aruba.it subito.it
brt.it enel.it tiscali.it ansa.it rai.it nbg.gr alpha.gr eurobank.gr piraeusbank.gr elta.gr aade.gr skroutz.gr
# Northern Europe
dnb.no sparebank1.no vipps.no bankid.{no,com} posten.no finn.no vg.no nrk.no altinn.no skatteetaten.no seb.se
handelsbanken.se nordea.{se,fi,dk,no} swish.nu skatteverket.se postnord.{se,dk} blocket.se svt.se aftonbladet.se
mitid.dk borger.dk skat.dk e-boks.com nets.eu mobilepay.dk dba.dk dr.dk op.fi s-pankki.fi posti.fi suomi.fi vero.fi
kela.fi yle.fi tori.fi island.is swedbank.{ee,lv,lt} seb.{ee,lv,lt} lhv.ee omniva.ee smart-id.com delfi.{ee,lv,lt}
inbox.lv
# Central and eastern Europe
ipko.pl pekao.com.pl pekao24.pl ingbank.pl aliorbank.pl bankmillennium.pl bnpparibas.pl credit-agricole.pl blik.com
payu.{com,pl} przelewy24.pl otomoto.pl otodom.pl ceneo.pl gazeta.pl tvn24.pl play.pl plus.pl dpd.com.pl orlen.pl
podatki.gov.pl zus.pl csas.cz csob.{cz,sk} kb.cz fio.cz airbank.cz moneta.cz rb.cz ceskaposta.cz zasilkovna.cz
packeta.com bazos.{cz,sk} alza.{cz,sk} idnes.cz novinky.cz centrum.cz slsp.sk vub.sk tatrabanka.sk posta.{sk,hu,si,hr}
otpbank.hu mbhbank.hu erstebank.hu foxpost.hu index.hu freemail.hu emag.{ro,bg,hu} bancatransilvania.ro bcr.ro brd.ro
anaf.ro fancourier.ro posta-romana.ro dskbank.bg econt.com olx.{bg,kz,uz,in} nlb.si zaba.hr pbz.hr njuskalo.hr
privatbank.ua privat24.ua monobank.ua oschadbank.ua novaposhta.ua ukrposhta.ua rozetka.com.ua prom.ua diia.gov.ua
kyivstar.ua pravda.com.ua i.ua meta.ua vtb.ru alfabank.ru tinkoff.ru sber.ru yoomoney.ru pochta.ru cdek.ru mos.ru
nalog.gov.ru mts.ru megafon.ru beeline.ru hh.ru kinopoisk.ru lenta.ru 2gis.ru kaspi.kz halykbank.kz egov.kz onliner.by
# The Middle East and Africa
turkiye.gov.tr ziraatbank.com.tr isbank.com.tr garantibbva.com.tr akbank.com yapikredi.com.tr vakifbank.com.tr
halkbank.com.tr denizbank.com ptt.gov.tr sahibinden.com hepsiburada.com n11.com turkcell.com.tr hurriyet.com.tr
bankhapoalim.co.il leumi.co.il israelpost.co.il ynet.co.il walla.co.il alrajhibank.com.sa absher.sa stc.com.sa
splonline.com.sa emiratesnbd.com adcb.com etisalat.ae emiratespost.ae u.ae aramex.com noon.com qnb.com
qatarairways.com digikala.com aparat.com divar.ir shaparak.ir fnb.co.za absa.co.za standardbank.co.za nedbank.co.za
capitecbank.co.za sars.gov.za takealot.com vodacom.co.za news24.com mtn.com safaricom.co.ke gtbank.com zenithbank.com
accessbankplc.com firstbanknigeria.com jumia.com jumia.com.{ng,eg} flutterwave.com paystack.com attijariwafabank.com
# East Asia
rakuten-card.co.jp rakuten-bank.co.jp rakuten-sec.co.jp sbisec.co.jp monex.co.jp nomura.co.jp mizuhobank.co.jp
resonabank.co.jp japanpost.co.jp jcb.co.jp aeon.co.jp saisoncard.co.jp eposcard.co.jp orico.co.jp paypay.ne.jp
paypay-card.co.jp eki-net.com jreast.co.jp etc-meisai.jp kuronekoyamato.co.jp sagawa-exp.co.jp tepco.co.jp nta.go.jp
ana.co.jp jal.co.jp yodobashi.com kakaku.com dmm.com ocn.ne.jp so-net.ne.jp plala.or.jp hatena.ne.jp nikkei.com
yomiuri.co.jp kbstar.com shinhan.com wooribank.com kebhana.com nonghyup.com kakaobank.com toss.im upbit.com nate.com
gmarket.co.kr 11st.co.kr hometax.go.kr ahnlab.com chosun.com ccb.com boc.cn abchina.com cmbchina.com unionpay.com
12306.cn 10086.cn 189.cn sf-express.com dingtalk.com feishu.cn wps.{cn,com} hao123.com toutiao.com ifeng.com
17173.com 58.com youdao.com hangseng.com bochk.com hongkongpost.hk octopus.com.hk hinet.net pchome.com.tw
momoshop.com.tw ruten.com.tw ctbcbank.com cathaybk.com.tw udn.com
# South and south-east Asia, and Oceania
onlinesbi.sbi axisbank.com kotak.com pnbindia.in bankofbaroda.in phonepe.com razorpay.com irctc.co.in
indiapost.gov.in incometax.gov.in uidai.gov.in myntra.com zomato.com swiggy.com hotstar.com naukri.com hbl.com
daraz.pk bkash.com bca.co.id klikbca.com bri.co.id bankmandiri.co.id bni.co.id dana.id gojek.com bukalapak.com
traveloka.com detik.com kompas.com telkomsel.com maybank2u.com.my cimbclicks.com.my touchngo.com.my pos.com.my
dbs.com.sg ocbc.com uob.com.sg singpass.gov.sg singpost.com singtel.com carousell.{com,sg} gcash.com bdo.com.ph
bpi.com.ph globe.com.ph kasikornbank.com scb.co.th bangkokbank.com pantip.com vietcombank.com.vn techcombank.com
momo.vn vnexpress.net tiki.vn lazada.{sg,vn,co.id,co.th,com.my,com.ph} servicesaustralia.gov.au linkt.com.au
bigpond.com ing.com.au bendigobank.com.au woolworths.com.au coles.com.au news.com.au realestate.com.au seek.com.au
trademe.co.nz nzpost.co.nz anz.co.nz asb.co.nz bnz.co.nz kiwibank.co.nz westpac.co.nz ird.govt.nz spark.co.nz
stuff.co.nz
# The Americas
caixa.gov.br bancointer.com.br inter.co sicredi.com.br sicoob.com.br picpay.com serasa.com.br livelo.com.br
mercadopago.{com,com.br,com.ar,com.mx} magazineluiza.com.br americanas.com.br casasbahia.com.br ifood.com.br
vivo.com.br claro.com.br acesso.gov.br fazenda.gov.br banamex.com banorte.com santander.com.mx bancoazteca.com.mx
sat.gob.mx telcel.com telmex.com estafeta.com coppel.com bancolombia.com davivienda.com bancodebogota.com nequi.com.co
dian.gov.co bancoestado.cl bancochile.cl bci.cl santander.cl sii.cl falabella.com viabcp.com interbank.pe
pichincha.com bna.com.ar afip.gob.ar correoargentino.com.ar clarin.com infobae.com mercadolibre.{cl,com.co,com.pe}
interac.ca tangerine.ca nbc.ca canadapost.ca purolator.com kijiji.ca shaw.ca videotron.com regions.com 53.com key.com
huntington.com mtb.com citizensbank.com synchrony.com chime.com sofi.com creditkarma.com id.me medicare.gov uscis.gov
geico.com statefarm.com progressive.com e-zpassny.com sunpass.com xfinityconnect.com earthlink.net
`;
