import { words } from '../src/core/text.js';

/** A model-written sample, roughly in proportion to how many universities each country has. */
export const UNIVERSITIES: string[] = words(`
  mit.edu oberlin.edu tamu.edu carleton.edu gonzaga.edu berea.edu mesacc.edu unlv.edu wpi.edu spelman.edu ndsu.edu
  valenciacollege.edu reed.edu uaf.edu kyoto-u.ac.jp kochi-tech.ac.jp waseda.jp iitb.ac.in annauniv.edu unipune.ac.in
  tsinghua.edu.cn lzu.edu.cn snu.ac.kr pusan.ac.kr ox.ac.uk aber.ac.uk uni-bonn.de tu-ilmenau.de hs-harz.de
  univ-lille.fr ensta-bretagne.fr msu.ru nsu.ru usp.br ufpel.edu.br unam.mx uabc.mx uba.ar unc.edu.ar ui.ac.id
  unand.ac.id sharif.ir ut.ac.ir metu.edu.tr uw.edu.pl agh.edu.pl ubc.ca upei.ca um.edu.my up.edu.ph lums.edu.pk
  unilag.edu.ng uonbi.ac.ke uct.ac.za cu.edu.eg unal.edu.co uchile.cl unibo.it uniovi.es uu.nl kth.se ethz.ch
  chula.ac.th hust.edu.vn du.ac.bd knu.ua ubbcluj.ro anu.edu.au otago.ac.nz ntu.edu.tw`);
