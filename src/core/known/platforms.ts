/** Dynamic DNS services give out subdomains for free, so malware generates names under them too. */
export const DYNAMIC_DNS: string = `
duckdns.org ddns.net
no-ip.{biz,org,info,com} hopto.org zapto.org sytes.net dyndns.org dynu.{com,net} ddnsfree.com freeddns.org kozow.com
mywire.org giize.com gleeze.com theworkpc.com accesscam.org camdvr.org mooo.com chickenkiller.com crabdance.com
ignorelist.com jumpingcrab.com strangled.net twilightparadox.com us.to uk.to linkpc.net publicvm.com run.place
work.gd ydns.eu dynv6.net dns.army dns.navy v6.rocks changeip.{com,net,org} ddns.{info,me.uk,mobi,ms,name,us}
dynamic-dns.net dns04.com dns05.com mrbasic.com mrface.com dumb1.com onedumb.com otzo.com serveusers.com zzux.com
3322.org f3322.net f3322.org 8866.org 9966.org vicp.{net,cc} gicp.net oicp.net eicp.net kro.kr n-e.kr o-r.kr p-e.kr
r-e.kr con-ip.com dynserv.com yi.org
{organiccrap,wikaba,justdied,youdontcare,itsaol,instanthq,itemdb,sexidude,2waky,toythieves,gettrials,vizvaz,faqserv,
  fartit,qpoe,serveuser,mrbonus,mrslove,almostmy,ygto,freetcp,x24hr,qhigh,zyns,freeddns,myddns,jkub,25u,jungleheart,
  misecure,dsmtp,ikwb,jetos,ocry,my03,isasecret,americanunfinished,mefound,xxuz,yourtrap,4pu,dns2go}.com
{dns1,dns2,changeip}.us port25.biz line.pm dynuddns.{com,net} ddnsgeek.com loseyourip.com ooguy.com casacam.net
`;

/**
 * Services that give each customer a subdomain. The platform's own name is protected, and its tenants are judged on
 * their own. Each leading `*.` is one more label that is still the platform's, such as a region.
 * The Public Suffix List knows thousands more; naming one of those here also protects its service hosts.
 */
export const PLATFORMS: string = `
example.{com,net,org}
# Site builders and blogs
weebly.com weeblysite.com wixsite.com wixstudio.com wixstudio.io editorx.io wordpress.com wpcomstaging.com
blogspot.{com,ae,al,am,ba,be,bg,ca,ch,cl,co.at,co.id,co.il,co.ke,co.nz,co.uk,co.za,com.ar,com.au,com.br,com.by,com.co,
  com.cy,com.ee,com.eg,com.es,com.mt,com.ng,com.tr,com.uy,cz,de,dk,fi,fr,gr,hk,hr,hu,ie,in,is,it,jp,kr,li,lt,lu,md,mk,
  mx,my,nl,no,pe,pt,qa,ro,rs,ru,se,sg,si,sk,sn,tw,ug,vn}
tumblr.com livejournal.com typepad.com squarespace.com square.site godaddysites.com mystrikingly.com strikingly.com
jimdo.com jimdofree.com jimdosite.com webnode.{com,page,es,fr,it,cz,com.br,mx,pt} site123.me yolasite.com webs.com
ucoz.{com,ru,net,org,ua,es} narod.ru at.ua do.am ukit.me ulcraft.com usite.pro tilda.ws webflow.io carrd.co
framer.{app,website,ai,media} notion.site super.site gitbook.io readme.io readthedocs.io substack.com ghost.io
hashnode.dev over-blog.com canalblog.com hatenablog.com tistory.com bravenet.com bravesites.com tripod.com
angelfire.com neocities.org mozello.com mozellosite.com simdif.com sitey.me zyrosite.com hostingersite.com
builder-preview.com mybluehost.me myftpupload.com mystagingwebsite.com wpengine.com wpenginepowered.com
kinsta.cloud flywheelsites.com pantheonsite.io cloudwaysapps.com cprapid.com plesk.page temporary.site tempurl.host
myshopify.com mybigcommerce.com company.site bigcartel.com storenvy.com my.canva.site canva.site odoo.com
hs-sites.com hs-sites-eu1.com hubspotpagebuilder.com mailchimpsites.com brizy.site ubpages.com lpages.co
clickfunnels.com myclickfunnels.com systeme.io mykajabi.com teachable.com thinkific.com webwave.dev w3spaces.com
softr.app bubbleapps.io glide.page dorik.io typedream.app teemill.com daftpage.com grwebsite.com zohosites.{com,eu,in}
business.site mobirisesite.com webador.com jouwweb.nl hpage.com e-monsite.com wifeo.com onepage.me nicepage.io
ning.com wikidot.com itch.io bandcamp.com nethouse.ru pen.io jemi.so mybjjblog.com webstarts.com ucraft.{site,net}
website2.me websitebuilder.com sitebeat.site site.pro mozello.site durable.co mmm.page hocoos.com webself.net
simplesite.com cargo.site myportfolio.com journoportfolio.com edublogs.org blog.hu blog.ir blogfa.com exblog.jp
seesaa.net hatenablog.jp hateblo.jp pixnet.net amebaownd.com studio.site peraichi.com imweb.me cafe24.com
ladi.me lojavirtualnuvem.com.br mitiendanube.com myshoplaza.com myshopline.com getresponsepages.com mailerpage.io
# Free and shared hosting
000webhostapp.com 000webhost.com altervista.org atwebpages.com awardspace.{com,info,us} mywebcommunity.org
medianewsonline.com getenjoyment.net onlinewebshop.net scienceontheweb.net sportsontheweb.net mygamesonline.org
myartsonline.com mypressonline.com royalwebhosting.net c1.biz epizy.com rf.gd great-site.net infinityfreeapp.com
free.nf wuaze.com kesug.com lovestoblog.com 42web.io byethost{1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18}.com
hstn.me liveblog365.com unaux.com freehostia.com biz.nf co.nf eu5.org ueuo.com 6te.net freewebhostmost.com
xsph.ru tw1.ru tmweb.ru swtest.ru beget.tech temp.swtest.ru mcdir.ru myjino.ru zzz.com.ua ho.ua cba.pl
webcindario.com alwaysdata.net pages-perso.orange.fr home.pl nazwa.pl sakura.ne.jp xsrv.jp xrea.com web.fc2.com
blog.fc2.com ru.com sa.com za.com uk.com us.com eu.com br.com cn.com de.com it.com in.net eu.org pp.ua co.cc
esy.es hol.es pe.hu 16mb.com 96.lt 890m.com bget.ru eu5.net ct.ws free.je iceiy.com totalh.net 22web.org is-best.net
my-board.org web1337.net 0fees.{net,us} x10.{mx,bz} x10host.com somee.com smarterasp.net atspace.{com,cc,eu}
temp-site.link beget.app webd.pro prv.pl wz.cz szm.com atw.hu bplaced.net lima-city.de square7.ch
dothome.co.kr kinghost.net hospedagemdesites.ws byethost{19,20,21,22,24,31,32,33}.com
hosting.ovh.net *.hosting.ovh.net vps.ovh.net host.secureserver.net contaboserver.net hstgr.cloud
# Code and application hosting
github.io gitlab.io bitbucket.io sourceforge.io pages.dev workers.dev r2.dev trycloudflare.com netlify.app
netlify.com vercel.app now.sh web.app firebaseapp.com firebaseio.com appspot.com r.appspot.com *.r.appspot.com
cloudfunctions.net run.app herokuapp.com onrender.com fly.dev railway.app up.railway.app glitch.me repl.co
replit.app replit.dev csb.app stackblitz.io surge.sh deno.dev koyeb.app cyclic.app pythonanywhere.com streamlit.app
hf.space lovable.app ondigitalocean.app amplifyapp.com elasticbeanstalk.com azurewebsites.net azurestaticapps.net
cloudapp.net *.cloudapp.azure.com azurefd.net azureedge.net cloudfront.net b-cdn.net global.ssl.fastly.net
supabase.co tiiny.site edgeone.app mybluemix.net codeanyapp.com fleek.co on-fleek.app on.fleek.co 4everland.app
kxcdn.com screenconnect.com m.pipedream.net activehosted.com
netlify.live bolt.host base44.app manus.space v0.build zeabur.app adaptable.app leapcell.app wasmer.app
static.app tiiny.{co,io} vercel.sh deno.net val.run anvil.app gitee.io codeberg.page
page.link app.link onelink.me go.link
translate.goog sharepoint.com my.site.com my.salesforce-sites.com zendesk.com freshdesk.com
# Object stores: the endpoint is shared, a bucket is a tenant
storage.googleapis.com commondatastorage.googleapis.com *.aliyuncs.com *.*.myqcloud.com file.myqcloud.com
*.digitaloceanspaces.com *.cdn.digitaloceanspaces.com *.linodeobjects.com *.vultrobjects.com *.*.backblazeb2.com
s3.wasabisys.com *.*.wasabisys.com *.*.myhuaweicloud.com *.bcebos.com storage.yandexcloud.net website.yandexcloud.net
*.*.cloud-object-storage.appdomain.cloud r2.cloudflarestorage.com blob.core.windows.net *.web.core.windows.net
# IPFS gateways that give each file a name
ipfs.{dweb.link,w3s.link,nftstorage.link,cf-ipfs.com,4everland.io,infura-ipfs.io,fleek.cool} ipns.dweb.link
mypinata.cloud
# Tunnels
ngrok.{io,app,dev} ngrok-free.{app,dev} *.tcp.ngrok.io loca.lt serveo.net localhost.run lhr.life portmap.{io,host}
*.*.ply.gg at.ply.gg *.at.ply.gg *.devtunnels.ms pinggy.link localto.net nip.io sslip.io xip.io
${DYNAMIC_DNS}
*.tencentcs.com
# A reverse name is judged alone only from a /48 down; above that it covers a provider's customers
*.*.*.*.*.*.*.*.*.*.*.ip6.arpa
`;
